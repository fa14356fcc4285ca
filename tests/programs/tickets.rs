use std::hint::black_box;

struct Details {
    seat: u64,
    price: u64,
}

struct Ticket {
    details: Box<Details>,
}

impl Ticket {
    fn new(seat: u64) -> Ticket {
        Ticket {
            details: Box::new(Details { seat, price: 12 }),
        }
    }

    fn cost(&self) -> u64 {
        self.details.seat % 7 + self.details.price
    }
}

fn main() {
    let mut total = 0;
    for seat in 0..500_000 {
        let ticket = Ticket::new(seat);
        total += black_box(ticket.cost());
    }
    println!("{total}");
}
