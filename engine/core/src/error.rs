//! The ways in which an analysis can fail.

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message written for the person who asked for the analysis.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened or read.
    #[error("cannot read {file}: {cause}")]
    Read {
        /// The file's name.
        file: String,
        /// The operating system's error.
        #[source]
        cause: std::io::Error,
    },
    /// A file does not hold what it should.
    #[error("{file}: {cause}")]
    Format {
        /// The file's name.
        file: String,
        /// What is wrong, and on which line.
        cause: String,
    },
    /// An option is out of range, or contradicts another.
    #[error("{0}")]
    Usage(String),
    /// The study is well formed but cannot be analysed.
    #[error("{0}")]
    Study(String),
    /// A GPU or a worker could not do its work.
    #[error("{0}")]
    Device(String),
    /// The caller stopped the analysis before it was done.
    #[error("the analysis was cancelled")]
    Cancelled,
}

#[doc(hidden)]
impl Error {
    pub fn read(file: &str) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::Read { file: file.to_owned(), cause }
    }

    pub fn format(file: &str, cause: impl Into<String>) -> Self {
        Self::Format { file: file.to_owned(), cause: cause.into() }
    }

    pub fn at_line(file: &str, line: usize, cause: impl std::fmt::Display) -> Self {
        Self::format(file, format!("line {line}: {cause}"))
    }
}

/// Fails with [`Error::Usage`] unless `holds`.
pub fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Usage(message.to_owned())) }
}

/// Returns an [`Error::Study`] with a formatted message.
macro_rules! bail {
($($message:tt)+) => { return Err($crate::Error::Study(format!($($message)+))) };
}
pub(crate) use bail;
