//! Reads an executable's debug information: which bytes are the user's code, and which lines an address stands for.

use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use addr2line::gimli::{self, AttributeValue, EndianSlice, LittleEndian, UnitRef};
use memmap2::Mmap;
use object::{Object, ObjectSection, ObjectSegment};

use crate::error::{at, Error};
use crate::user_code::{UserCode, UserFile};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Failure = Box<dyn std::error::Error>;

/// The file that holds an executable's DWARF.
pub(crate) struct Executable {
    path: PathBuf,
    bytes: Mmap,
}

/// One function on the stack at an address. Inlining puts many at one address.
#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: String,
    /// The file, line and column, if a person would change that line.
    pub(crate) place: Option<(Rc<UserFile>, u32, u32)>,
}

impl Executable {
    pub(crate) fn open(path: &Path) -> Result<Executable, Error> {
        let mut bundle = path.as_os_str().to_owned();
        bundle.push(".dSYM/Contents/Resources/DWARF");
        let in_bundle = fs::read_dir(bundle).ok().and_then(|mut files| files.next()?.ok());
        let path = in_bundle.map_or_else(|| path.to_owned(), |file| file.path());
        let file = File::open(&path).map_err(at(&path))?;
        // SAFETY: a linker replaces its output and never rewrites it in place.
        let bytes = unsafe { Mmap::map(&file) }.map_err(at(&path))?;
        Ok(Executable { path, bytes })
    }

    /// Calls `read` with the DWARF and the address at which the executable starts.
    fn with_dwarf<T>(&self, read: impl FnOnce(gimli::Dwarf<Reader>, u64) -> Result<T, Failure>) -> Result<T, Error> {
        let attempt = || {
            let object = object::File::parse(&*self.bytes)?;
            // Mach-O's `__PAGEZERO` comes first, and is no part of the image.
            let loaded = object.segments().filter(|segment| segment.name() != Ok(Some("__PAGEZERO")));
            let base = loaded.map(|segment| segment.address()).min().ok_or("it has no segments")?;
            let sections = gimli::DwarfSections::load(|id| {
                object.section_by_name(id.name()).map_or(Ok([][..].into()), |section| section.uncompressed_data())
            })?;
            if object.section_by_name(".debug_line").is_none() {
                return Err("it has none; remove the setting or flag that strips it".into());
            }
            read(sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian)), base)
        };
        attempt().map_err(|cause: Failure| Error::DebugInfo { path: self.path.clone(), cause: cause.to_string() })
    }

    /// One bit for each byte from the executable's start, set where a line of the user's runs or calls what runs.
    pub(crate) fn user_code_map(&self, user: &UserCode) -> Result<Vec<u8>, Error> {
        self.with_dwarf(|dwarf, base| {
            let mut map = Vec::new();
            let mut mark = |addresses: Range<u64>| {
                let Some(start) = addresses.start.checked_sub(base) else { return };
                let Ok(end) = u32::try_from(addresses.end.wrapping_sub(base)) else { return };
                map.resize(map.len().max(end.div_ceil(8) as usize), 0);
                (start as usize..end as usize).for_each(|byte| map[byte / 8] |= 1 << (byte % 8));
            };
            let mut headers = dwarf.units();
            while let Some(header) = headers.next()? {
                let unit = dwarf.unit(header)?;
                let unit = unit.unit_ref(&dwarf);
                let files = user_files(unit, user)?;
                if files.iter().any(Option::is_some) {
                    let is_written = |file: u64, line: u64| {
                        files.get(file as usize).and_then(Option::as_ref).is_some_and(|file| file.is_written(line))
                    };
                    mark_lines(unit, &is_written, &mut mark)?;
                    mark_inlined_calls(unit, &is_written, &mut mark)?;
                }
            }
            Ok(map)
        })
    }

    /// The functions at each distance from the executable's start, innermost first.
    pub(crate) fn functions(&self, offsets: &[u32], user: &UserCode) -> Result<Vec<Vec<Function>>, Error> {
        self.with_dwarf(|dwarf, base| {
            let context = addr2line::Context::from_dwarf(dwarf)?;
            let functions_at = |&offset: &u32| {
                let mut functions = Vec::new();
                let mut frames = context.find_frames(base + u64::from(offset)).skip_all_loads()?;
                while let Some(frame) = frames.next()? {
                    let name = frame.function.as_ref().map(|name| name.demangle()).transpose()?.unwrap_or_default();
                    let place = frame.location.and_then(|at| {
                        let (file, line) = (user.file(Path::new(at.file?))?, at.line?);
                        file.is_written(line.into()).then_some((file, line, at.column.unwrap_or(0)))
                    });
                    functions.push(Function { name: name.into_owned(), place });
                }
                Ok(functions)
            };
            offsets.iter().map(functions_at).collect()
        })
    }
}

/// The unit's table of files, by index, with only the user's filled in.
fn user_files(unit: UnitRef<Reader>, user: &UserCode) -> gimli::Result<Vec<Option<Rc<UserFile>>>> {
    let Some(header) = unit.line_program.as_ref().map(|program| program.header()) else { return Ok(Vec::new()) };
    let file_at = |index| {
        let Some(file) = header.file(index) else { return Ok(None) };
        let mut path = PathBuf::from(&*unit.comp_dir.map(|folder| folder.to_string_lossy()).unwrap_or_default());
        for part in file.directory(header).into_iter().chain([file.path_name()]) {
            path.push(&*unit.attr_string(part)?.to_string_lossy());
        }
        Ok(user.file(&path))
    };
    // Indices start at 1 before DWARF 5, and at 0 since.
    (0..=header.file_names().len() as u64).map(file_at).collect()
}

fn mark_lines(
    unit: UnitRef<Reader>,
    is_written: &impl Fn(u64, u64) -> bool,
    mark: &mut impl FnMut(Range<u64>),
) -> gimli::Result<()> {
    let Some(program) = unit.line_program.clone() else { return Ok(()) };
    let (mut rows, mut sequence_start, mut written_from) = (program.rows(), None, None);
    while let Some((_, row)) = rows.next_row()? {
        // The linker leaves the functions that it discards at address 0.
        let is_linked = *sequence_start.get_or_insert(row.address()) != 0;
        if let Some(start) = written_from.take() {
            mark(start..row.address());
        }
        if row.end_sequence() {
            sequence_start = None;
        } else if is_linked && is_written(row.file_index(), row.line().map_or(0, u64::from)) {
            written_from = Some(row.address());
        }
    }
    Ok(())
}

fn mark_inlined_calls(
    unit: UnitRef<Reader>,
    is_written: &impl Fn(u64, u64) -> bool,
    mark: &mut impl FnMut(Range<u64>),
) -> gimli::Result<()> {
    let (mut entries, mut is_linked) = (unit.entries(), false);
    while let Some(entry) = entries.next_dfs()? {
        if entry.tag() == gimli::DW_TAG_subprogram {
            is_linked = unit.die_ranges(entry)?.next()?.is_some_and(|range| range.begin != 0);
        } else if entry.tag() == gimli::DW_TAG_inlined_subroutine && is_linked {
            let Some(AttributeValue::FileIndex(file)) = entry.attr_value(gimli::DW_AT_call_file) else { continue };
            let line = entry.attr_value(gimli::DW_AT_call_line).and_then(|line| line.udata_value());
            if is_written(file, line.unwrap_or(0)) {
                let mut ranges = unit.die_ranges(entry)?;
                while let Some(range) = ranges.next()? {
                    mark(range.begin..range.end);
                }
            }
        }
    }
    Ok(())
}
