//! Finds the code that rustc refused in a doc test. Rustdoc reports that only as text, and its lines are a little off.

use std::ops::Range;
use std::path::PathBuf;

/// The first line of source that an error quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excerpt {
    /// As rustc printed it.
    pub(crate) path: PathBuf,
    /// About where it is, counted from 1.
    line: usize,
    /// Without the comment's marker and the indentation.
    code: String,
    /// The characters of that which are underlined.
    marked: Range<usize>,
}

impl Excerpt {
    /// One for each error in the output of `cargo test --doc`.
    pub(super) fn all_in(output: &str) -> Vec<Excerpt> {
        output.split("\nerror").skip(1).filter_map(Excerpt::first_in).collect()
    }

    fn first_in(error: &str) -> Option<Excerpt> {
        let mut lines = error.lines().skip(1);
        let (place, _column) = lines.next()?.trim_start().strip_prefix("--> ")?.rsplit_once(':')?;
        let (path, line) = place.rsplit_once(':')?;
        let mut rows = lines.map_while(|row| row.split_once(" |").or(row.strip_prefix("...").map(|rest| ("", rest))));
        let quoted = rows.find(|(number, _)| number.trim() == line)?.1;
        let code = quoted.trim_start_matches([' ', '|', '/']);
        let underline: String = rows.next()?.1.chars().skip(quoted.len() - code.len()).collect();
        let start = underline.find('^').unwrap_or(0);
        let marked = start..start + underline[start..].chars().take_while(|&it| it == '^').count();
        Some(Excerpt { path: path.into(), line: line.parse().ok()?, code: code.trim_end().to_owned(), marked })
    }

    /// The bytes that are underlined, in the text of its file.
    pub(crate) fn bytes_in(&self, text: &str) -> Option<Range<usize>> {
        let starts =
            text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
        let matches =
            starts.zip(1usize..).filter_map(|((start, line), number)| Some((start + line.find(&self.code)?, number)));
        let (start, _) = matches.min_by_key(|&(_, number)| number.abs_diff(self.line))?;
        let offset = |column: usize| start + self.code.char_indices().nth(column).map_or(self.code.len(), |(at, _)| at);
        Some(offset(self.marked.start)..offset(self.marked.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &str = "
---- src/a b.rs - f (line 2) stdout ----
error[E0308]: mismatched types
 --> src/a b.rs:5:17
  |
4 | let other = 1;
  |     ----- this one
5 |     größe(Abs(Box::new(1)));
  |           --- ^^^^^^^^^^^ expected another
  |
note: defined here
 --> src/b.rs:1:1

error: aborting due to 1 previous error
";

    #[test]
    fn the_underlined_code_is_found_in_the_nearest_line_that_holds_it() {
        let example = "///     größe(Abs(Box::new(1)));\r\n";
        let text = format!("{example}\n\n{example}\n\n\n{example}");
        let [excerpt] = &Excerpt::all_in(OUTPUT)[..] else { panic!("one error quotes code") };
        let bytes = excerpt.bytes_in(&text).unwrap();
        assert_eq!((excerpt.path.to_str(), &text[bytes.clone()]), (Some("src/a b.rs"), "Box::new(1)"));
        assert_eq!(text[..bytes.start].lines().count(), 4);
    }

    #[test]
    fn damaged_output_gives_whole_characters_of_the_text_or_nothing() {
        let (letters, text): (Vec<char>, &str) = (OUTPUT.chars().collect(), "/// größe(Abs(Box::new(1)));\n");
        let mut found = 0;
        for seed in 0..3000 {
            let (mut rng, mut damaged) = (fastrand::Rng::with_seed(seed), letters.clone());
            let at = rng.usize(..letters.len() - 3);
            damaged.splice(at..at + rng.usize(..4), rng.choice(["", "^", "é", "\n", " |", ":"]).unwrap().chars());
            for bytes in Excerpt::all_in(&String::from_iter(damaged)).iter().filter_map(|it| it.bytes_in(text)) {
                assert!(text.get(bytes).is_some());
                found += 1;
            }
        }
        assert!((1000..3000).contains(&found), "{found}");
    }
}
