//! Names for functions and calls that a person recognizes, and that outlast moved lines and reformatting.

const MOST_WORDS: usize = 6;
const RECEIVER_WORDS: usize = 2;

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Drops module paths and generic arguments, which differ between compilers and instances:
/// `<alloc::vec::Vec<T> as core::clone::Clone>::clone` becomes `Vec::clone`.
pub(crate) fn function_name(demangled: &str) -> String {
    let (mut plain, mut depth) = (String::new(), 0);
    let demangled = demangled.replace("->", " ").replace("{{closure}}", "{closure}");
    for (at, c) in demangled.char_indices() {
        let opens_arguments =
            || plain.ends_with(is_word) || plain.ends_with("::") && !demangled[at..].starts_with("<impl ");
        match c {
            '<' if depth > 0 || opens_arguments() => depth += 1,
            '>' if depth > 0 => {
                depth -= 1;
                plain.truncate(plain.trim_end_matches("::").len());
            }
            // The newer mangling numbers closures: `{closure#2}`.
            c if depth > 0 || c == '#' || c.is_ascii_digit() && plain.ends_with("{closure") => {}
            c => plain.push(c),
        }
    }
    let (mut name, mut pieces) = (String::new(), plain.split("::").peekable());
    while let Some(piece) = pieces.next() {
        let stem = piece.trim_end_matches(is_word);
        let is_module = piece[stem.len()..].starts_with(|c: char| c.is_lowercase() || c == '_');
        match pieces.peek() {
            Some(next) if is_module && !next.starts_with('{') => name += stem,
            Some(_) => name.extend([piece, "::"]),
            None => name += piece,
        }
    }
    let Some((owner, method)) = name.strip_prefix('<').and_then(|name| name.rsplit_once(">::")) else { return name };
    let owner = owner.strip_prefix("impl ").map_or(owner, |it| it.rsplit(" for ").next().unwrap_or(it));
    // A type parameter says less than the trait does.
    let (own_type, own_trait) = owner.rsplit_once(" as ").unwrap_or((owner, owner));
    let own_type = own_type.rsplit("::").next().unwrap_or(own_type);
    format!("{}::{method}", if own_type.len() == 1 { own_trait } else { own_type })
}

/// The words of the call that starts at `byte`, after those of its receiver. Only words count, since a formatter
/// changes white space, commas and braces.
pub(crate) fn call_words(text: &str, byte: usize) -> String {
    fn words(code: &str) -> impl DoubleEndedIterator<Item = &str> {
        let lines = code.lines().filter_map(|line| line.split("//").next());
        lines.flat_map(|line| line.split(|c| !is_word(c))).filter(|word| !word.is_empty())
    }
    let (before, call) = text.split_at(byte);
    let receiver_words = if before.ends_with('.') { RECEIVER_WORDS } else { 0 };
    let receiver = before.rsplit([';', '{', '}', '=']).next().unwrap_or("");
    let mut found: Vec<&str> = words(receiver).rev().take(receiver_words).collect();
    found.reverse();
    let mut depth = 0;
    let end = call.find(|c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth <= 0 && ")];,{}".contains(c)
    });
    found.extend(words(&call[..end.unwrap_or(call.len())]).take(MOST_WORDS));
    found.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_named_without_modules_or_generic_arguments() {
        for (demangled, name) in [
            ("<alloc::vec::Vec<T,A> as core::clone::Clone>::clone", "Vec::clone"),
            ("molt::interp::Interp::eval::{{closure}}", "Interp::eval::{closure}"),
            ("app::größe::<fn() -> u8>::{closure#12}", "größe::{closure}"),
            ("alloc::str::<impl alloc::borrow::ToOwned for str>::to_owned", "str::to_owned"),
            ("<T as core::convert::Into<U>>::into", "Into::into"),
            ("<alloc::string::String>::push", "String::push"),
            ("alloc::boxed::Box<T>::new", "Box::new"),
            ("<<a::Tree as serde::Deserialize>::deserialize::Seen as serde::Visitor>::visit_map", "Seen::visit_map"),
        ] {
            assert_eq!(function_name(demangled), name);
        }
    }

    #[test]
    fn a_call_keeps_its_words_when_it_is_reformatted() {
        let words = |text: &str| call_words(text, text.find("push").unwrap());
        assert_eq!(words("let n = 1; self.names.push(|x| f(x, 2)); other()"), "self names push x f x 2");
        let wrapped = "let n = 1;\r\nself // why\r\n\t.names\r\n\t.push(|x| {\r\nf(\r\nx,\r\n2,\r\n)\r\n});";
        assert_eq!(words(wrapped), "self names push x f x 2");
    }

    #[test]
    fn random_symbols_and_calls_give_short_names() {
        let pieces = [
            "<",
            ">",
            "::",
            "impl ",
            " as ",
            " for ",
            "->",
            "{{closure}}",
            "#",
            "é",
            "T",
            "a",
            "1",
            "(",
            ")",
            ".",
            "//",
        ];
        for seed in 0..5000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut text = || (0..rng.usize(..16)).map(|_| rng.choice(pieces).unwrap()).collect::<String>();
            let (before, call) = (text(), text());
            assert!(function_name(&call).len() <= call.len(), "{call}");
            let words = call_words(&format!("{before}{call}"), before.len());
            assert!(words.split(' ').count() <= RECEIVER_WORDS + MOST_WORDS, "{before}{call}");
        }
    }
}
