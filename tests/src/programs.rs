//! Running the built `interloci`, and its peers, in a folder of their own.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use interloci::study::Study;
use tempfile::TempDir;

/// A table's row, with cells by their columns' names.
pub type Row = HashMap<String, String>;
pub type Rows = Vec<Row>;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A public data set, if the `shared` folder lies beside the repository.
pub fn public_data(name: &str) -> Option<String> {
    let folder = repository().join("../shared/data");
    folder.exists().then(|| folder.join(name).to_str().unwrap().to_owned())
}

/// A sample of a file format, from the same place.
pub fn format_sample(name: &str) -> Option<String> {
    public_data(&format!("../formats/{name}"))
}

/// The binary of the same profile as the tests.
pub fn interloci() -> PathBuf {
    let name = format!("interloci{}", std::env::consts::EXE_SUFFIX);
    // How deep a test lies in the profile's folder is Cargo's own affair.
    let test = std::env::current_exe().unwrap();
    let found = test.ancestors().map(|folder| folder.join(&name)).find(|path| path.is_file());
    found.expect("run `cargo build` first, or use tests/run")
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Folder {
    /// A folder with `study.bed`, `study.bim` and `study.fam`.
    pub fn with(study: &Study) -> Self {
        let folder = Self::default();
        crate::studies::write(study, folder.0.path());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn table(&self, name: &str) -> Rows {
        let text = self.read(name);
        let mut lines = text.lines().map(|line| line.split_whitespace().map(str::to_owned));
        let header = lines.next().unwrap();
        lines.map(|cells| header.clone().zip(cells).collect()).collect()
    }

    /// Asserts that two runs wrote the same files, to the byte but for the device in the JSON.
    #[track_caller]
    pub fn assert_same_outputs(&self, one: &str, other: &str) {
        let of = |prefix: &str| {
            let suffix =
                |name: String| Some(name.strip_prefix(prefix)?.strip_prefix('.')?.to_owned());
            self.names()
                .into_iter()
                .filter_map(suffix)
                .filter(|suffix| suffix != "stage")
                .collect::<Vec<_>>()
        };
        assert_eq!(of(one), of(other));
        for suffix in of(one).iter().filter(|&suffix| suffix != "json") {
            assert!(
                self.read(&format!("{one}.{suffix}")) == self.read(&format!("{other}.{suffix}")),
                "{one}.{suffix}"
            );
        }
        let [one, mut other] = [one, other].map(|prefix| self.json(&format!("{prefix}.json")));
        other["device"] = one["device"].clone();
        assert!(one == other);
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs a program that must succeed, and gives its standard output.
    #[track_caller]
    pub fn run(&self, program: impl AsRef<Path>, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(program, arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    pub fn plink(&self, arguments: &str) {
        self.run("plink1.9", &format!("{arguments} --allow-no-sex --memory 1000"));
    }

    #[track_caller]
    pub fn plink2(&self, arguments: &str) {
        self.run("plink2", &format!("{arguments} --memory 1000"));
    }

    /// One column of a file without a header.
    pub fn column(&self, name: &str, at: usize) -> Vec<String> {
        self.read(name)
            .lines()
            .map(|line| line.split_whitespace().nth(at).unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn interloci(&self, arguments: &str) -> String {
        self.run(interloci(), arguments)
    }

    /// Asserts that `interloci` exits with `status`, says all of `words`, and writes no file.
    #[track_caller]
    pub fn assert_fails(&self, arguments: &str, status: i32, words: &[&str]) {
        let before = self.names();
        let output = self.command(interloci(), arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{words:?} in {message}");
        assert_eq!(self.names(), before);
    }

    /// Runs `interloci`, and asserts that its peak memory stays under `most` bytes.
    #[track_caller]
    pub fn interloci_within(&self, most: f64, arguments: &str) {
        if crate::skipped("time") {
            self.interloci(arguments);
            return;
        }
        let mut command = self.command("time", "-o usage -f %M,%e");
        assert!(
            command.arg(interloci()).args(arguments.split_whitespace()).status().unwrap().success()
        );
        let usage = self.read("usage");
        let (kilobytes, seconds) = usage.trim().split_once(',').unwrap();
        let bytes = 1024.0 * kilobytes.parse::<f64>().unwrap();
        println!("{arguments}: {seconds} s, {:.0} MB", bytes / 1e6);
        assert!(bytes < most);
    }
}
