//! The signatures of the parts of std that the analysis understands, which are lowered once for each process.

use std::path::Path;
use std::sync::LazyLock;

use super::lower::{Lowered, Setting, lower_file};
use super::macro_rules::MacroTable;
use super::parse;
use crate::tree::{CrateId, UnitId};
use crate::{Edition, FileId, PackageId};

pub(super) const TEXT: &str = include_str!("../model/std.rs.txt");
pub(super) const FILE: FileId = FileId(u32::MAX);

pub(super) static LOWERED: LazyLock<Lowered> = LazyLock::new(|| {
    let setting = Setting {
        id: UnitId::STD,
        krate: CrateId::STD,
        file: FILE,
        base: 0,
        edition: Edition::Edition2021,
        path: Path::new(""),
        directory: Path::new(""),
        dependencies: Vec::new(),
        foreign_crates: Vec::new(),
        macros: &MacroTable::default(),
        package: PackageId(usize::MAX),
        expansions: None,
    };
    lower_file(parse(TEXT, setting.edition).expect("the model of std parses").root(), setting)
});

/// Lowers it now, if that has not been done.
pub(crate) fn prepare() {
    LazyLock::force(&LOWERED);
}
