//! Output files, which are never left half written.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A file that takes its name only when it is whole. What a kill leaves is not hidden.
pub struct Draft {
    path: PathBuf,
    file: tempfile::NamedTempFile,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let file = tempfile::Builder::new()
            .prefix("lineament-")
            .suffix(".part")
            .make_in(folder.unwrap_or(".".as_ref()), |path| std::fs::File::create_new(path));
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path: path.into(), file })
    }

    pub fn file(&self) -> &std::fs::File {
        self.file.as_file()
    }

    pub fn finish(self) -> Result<PathBuf> {
        let kept = self.file.persist(&self.path).map_err(|error| error.error);
        kept.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(self.path)
    }

    pub fn finish_with(self, bytes: &[u8]) -> Result<()> {
        let written = self.file().write_all(bytes);
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        self.finish().map(drop)
    }
}
