struct Node {
    key: u32,
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

fn insert(slot: &mut Option<Box<Node>>, key: u32) {
    match slot {
        Some(node) if key < node.key => insert(&mut node.left, key),
        Some(node) => insert(&mut node.right, key),
        None => *slot = Some(Box::new(Node { key, left: None, right: None })),
    }
}

fn depth(slot: &Option<Box<Node>>) -> u32 {
    match slot {
        Some(node) => 1 + depth(&node.left).max(depth(&node.right)),
        None => 0,
    }
}

fn main() {
    let mut total = 0;
    for round in 0..1000u32 {
        let mut root = None;
        for step in 0..20 {
            insert(&mut root, (round + step).wrapping_mul(2_654_435_761));
        }
        total += depth(&root);
    }
    println!("{total}");
}
