//! A validator's reader, which accepts one spelling of each input.
//!
//! Invalid input ends the program with the line, the reason and exit code 3.

use std::io::Read;
use std::process::exit;

/// The NAME of `--group NAME`, if the command line has it.
pub fn group() -> Option<String> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [] => None,
        [flag, name] if flag == "--group" => Some(name.clone()),
        _ => {
            eprintln!("usage: validator [--group NAME] < INPUT");
            exit(2)
        }
    }
}

pub struct Reader {
    bytes: Vec<u8>,
    position: usize,
}

impl Reader {
    pub fn stdin() -> Self {
        let mut bytes = Vec::new();
        if let Err(error) = std::io::stdin().read_to_end(&mut bytes) {
            eprintln!("cannot read the input: {error}");
            exit(2)
        }
        Self { bytes, position: 0 }
    }

    /// Reads a number from 1 to `max`, with no sign or leading zero.
    pub fn number(&mut self, name: &str, max: usize) -> usize {
        let rest = &self.bytes[self.position..];
        let length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = String::from_utf8_lossy(&rest[..length]);
        match digits.parse() {
            _ if length == 0 => self.unexpected(name),
            _ if length > 1 && rest[0] == b'0' => {
                self.reject(&format!("{name} has a leading zero"))
            }
            Ok(number) if (1..=max).contains(&number) => {
                self.position += length;
                number
            }
            _ => self.reject(&format!("{name} must be from 1 to {max}, not {digits}")),
        }
    }

    /// Reads one of the characters in `allowed`.
    pub fn one_of(&mut self, allowed: &str) -> u8 {
        match self.bytes.get(self.position) {
            Some(&byte) if allowed.as_bytes().contains(&byte) => {
                self.position += 1;
                byte
            }
            _ if allowed.len() == 1 => self.unexpected(&format!("{allowed:?}")),
            _ => self.unexpected(&format!("one of {allowed:?}")),
        }
    }

    pub fn space(&mut self) {
        self.one_of(" ");
    }

    pub fn newline(&mut self) {
        self.one_of("\n");
    }

    pub fn end(&self) {
        if self.position < self.bytes.len() {
            self.unexpected("the end of the file");
        }
    }

    pub fn reject(&self, reason: &str) -> ! {
        let newlines = self.bytes[..self.position]
            .iter()
            .filter(|&&byte| byte == b'\n');
        eprintln!("line {}: {reason}", newlines.count() + 1);
        exit(3)
    }

    fn unexpected(&self, expected: &str) -> ! {
        let found = match &self.bytes[self.position..] {
            [] => "the end of the file".into(),
            [0xef, 0xbb, 0xbf, ..] => "a byte order mark".into(),
            [b'\r', ..] => "a carriage return".into(),
            [byte, ..] => format!("\"{}\"", byte.escape_ascii()),
        };
        self.reject(&format!("expected {expected}, found {found}"))
    }
}
