//! Reads the templates of std's formatting macros.

/// A `{..}` of a template, or a `width$` within one.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Placeholder<'t> {
    /// A name, a position, or nothing for the next position.
    pub argument: &'t str,
    pub style: &'static str,
    pub is_plain: bool,
}

/// Splits `argument:spec}rest` into its three parts. The spec loses its fill, which may be any character.
fn split_hole(text: &str) -> (&str, &str, &str) {
    let (argument, rest) = text.split_at(text.find([':', '}']).unwrap_or(text.len()));
    let rest = rest.strip_prefix(':').map_or(rest, |spec| {
        let mut after_fill = spec.chars();
        after_fill.next();
        if after_fill.as_str().starts_with(['<', '^', '>']) { after_fill.as_str() } else { spec }
    });
    let (spec, after) = rest.split_once('}').unwrap_or((rest, ""));
    (argument.trim(), spec, after)
}

/// `template` is the literal's value, with its escapes resolved.
pub(super) fn placeholders(mut template: &str) -> Vec<Placeholder<'_>> {
    let mut found = Vec::new();
    while let Some((_, rest)) = template.split_once('{') {
        if let Some(after) = rest.strip_prefix('{') {
            template = after;
            continue;
        }
        let (argument, spec, after) = split_hole(rest);
        template = after;
        let counts = spec.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
        let counts = counts.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        // A zero before a width is a flag.
        let counts = counts.map(|count| count.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(count));
        found.extend(counts.chain(spec.contains(".*").then_some("")).map(|argument| Placeholder {
            argument,
            style: "Display",
            is_plain: false,
        }));
        let style = match spec.trim_end().chars().last() {
            Some('?') => "Debug",
            Some('p') => "Pointer",
            Some('x' | 'X' | 'o' | 'b' | 'e' | 'E') => "LowerHex",
            _ => "Display",
        };
        found.push(Placeholder { argument, style, is_plain: spec.is_empty() });
    }
    found
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
        choices[rng.usize(..choices.len())]
    }

    #[test]
    fn a_random_template_gives_the_placeholders_that_it_was_made_of() {
        for seed in 0..5000 {
            let rng = &mut Rng::with_seed(seed);
            let (mut template, mut expected) = (String::new(), Vec::new());
            for _ in 0..rng.usize(..4) {
                let argument = pick(rng, &["", "0", "12", "p", "größe"]);
                let align = pick(rng, &["", "", "<", "}>", "{^", "$<", "é>", "p<", ":>", "*^"]);
                let flags = pick(rng, &["", "", "+", "#", "0"]);
                let width = pick(rng, &[("", None), ("7", None), ("0$", Some("0")), ("w$", Some("w"))]);
                let precision = pick(rng, &[("", None), (".2", None), (".*", Some("")), (".1$", Some("1"))]);
                let (letter, style) =
                    pick(rng, &[("", "Display"), ("?", "Debug"), ("x?", "Debug"), ("p", "Pointer"), ("E", "LowerHex")]);
                let spec = [align, flags, width.0, precision.0, letter].concat();
                let colon = if spec.is_empty() { pick(rng, &["", ":"]) } else { ":" };
                let text = pick(rng, &["", "{{", "}}", "{{p}}", "\\u", "a: $"]);
                template += &format!("{text}{{{argument}{colon}{spec}}}");
                let counts = width.1.into_iter().chain(precision.1);
                expected.extend(counts.map(|argument| Placeholder { argument, style: "Display", is_plain: false }));
                expected.push(Placeholder { argument, style, is_plain: spec.is_empty() });
            }
            assert_eq!(placeholders(&template), expected, "{template}");
        }
    }
}
