//! Files that outlive a run. Each says what it is and its version, and holds one entry on a line, so that it diffs well.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{at, Error};

#[derive(Deserialize)]
struct Header {
    alloctune: String,
    version: u64,
}

/// A value with a file format. It serializes as a JSON object.
pub trait Stored: Serialize + DeserializeOwned {
    /// What such a file is called, in it and in errors.
    const FORMAT: &'static str;
    /// The version that this program reads and writes.
    const VERSION: u64;

    /// Whether its parts agree with each other.
    fn is_whole(&self) -> bool {
        true
    }

    /// Reads a file, and refuses one that is damaged, of another kind or of another version.
    fn load(path: &Path) -> Result<Self, Error> {
        let refuse = |problem: String| Error::Refused { path: path.to_owned(), format: Self::FORMAT, problem };
        let text = fs::read_to_string(path).map_err(|cause| refuse(cause.to_string()))?;
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |cause: serde_json::Error| refuse(format!("it is damaged ({cause}); save it again"));
        let Header { alloctune: format, version } = serde_json::from_str(text).map_err(damaged)?;
        if format != Self::FORMAT {
            return Err(refuse(format!("it is a {format}")));
        }
        if version != Self::VERSION {
            let known = Self::VERSION;
            return Err(refuse(format!("it has version {version}, and this cargo-alloctune reads version {known}")));
        }
        let value: Self = serde_json::from_str(text).map_err(damaged)?;
        value.is_whole().then_some(value).ok_or_else(|| refuse("it is damaged; save it again".to_owned()))
    }

    /// Writes the whole file or none of it. It never replaces a file of another of these formats.
    fn save(&self, path: &Path) -> Result<(), Error> {
        let old = fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Header>(&bytes).ok());
        if let Some(Header { alloctune: format, .. }) = old.filter(|old| old.alloctune != Self::FORMAT) {
            let problem = format!("it holds a {format}, which would be lost");
            return Err(Error::Refused { path: path.to_owned(), format: Self::FORMAT, problem });
        }
        let value = serde_json::to_value(self).expect("a stored value has only strings for keys");
        let header = format!("{{\n  \"alloctune\": \"{}\",\n  \"version\": {},", Self::FORMAT, Self::VERSION);
        write_whole(path, &(header + &spread(&value, 0)[1..] + "\n"))
    }
}

/// JSON whose two outer levels have a line for each entry.
fn spread(value: &Value, depth: usize) -> String {
    let keyed = |(key, value): (&String, _)| format!("{}: {}", Value::from(key.as_str()), spread(value, depth + 1));
    let (open, entries, close): (_, Vec<String>, _) = match value {
        Value::Object(map) if depth < 2 && !map.is_empty() => ('{', map.iter().map(keyed).collect(), '}'),
        Value::Array(list) if depth < 2 && !list.is_empty() => ('[', list.iter().map(Value::to_string).collect(), ']'),
        _ => return value.to_string(),
    };
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", entries.join(&format!(",\n{indent}  ")))
}

/// Replaces a file in one step, making its folder if need be. A link is followed, and a device is written to.
pub fn write_whole(path: &Path, text: &str) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        if path.exists() && !path.is_file() {
            return fs::write(path, text);
        }
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(&path).map(drop)?)
    };
    write().map_err(at(path))
}
