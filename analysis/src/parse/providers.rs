//! Reads which derives the root of a procedural macro crate declares.

use ra_ap_syntax::SyntaxKind::{FN, MACRO_CALL, NAME, PATH, TOKEN_TREE};

use super::parse;
use super::syntax::Syntax;
use crate::Edition;
use crate::source::words;

/// A function under `#[proc_macro_derive]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredDerive {
    /// Its name.
    pub function: String,
    /// The attributes that only it reads.
    pub helpers: Vec<String>,
}

/// The derives of this name in `source`, unless it does not parse or a macro may declare one too.
pub fn declared_derives(source: &str, name: &str) -> Option<Vec<DeclaredDerive>> {
    if !words(source).any(|word| word == name) {
        return Some(Vec::new());
    }
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let tree = crate::WORKERS.install(|| parse(&source, Edition::Edition2018)).ok()?;
    let may_declare = |item: Syntax| item.kind() == MACRO_CALL && words(item.text()).any(|word| word == name);
    let declared = |function: Syntax| {
        let mut attributes = function.attributes().flat_map(Syntax::descendants);
        let meta = attributes.find(|it| it.child(PATH).is_some_and(|path| path.text() == "proc_macro_derive"))?;
        let mut arguments = words(meta.child(TOKEN_TREE)?.text());
        arguments.next().filter(|&declared| declared == name)?;
        let helpers = arguments.skip(1).map(str::to_owned).collect();
        Some(DeclaredDerive { function: function.child(NAME)?.text().to_owned(), helpers })
    };
    let functions = tree.root().children().filter(|item| item.kind() == FN);
    (!tree.root().children().any(may_declare)).then(|| functions.filter_map(declared).collect())
}
