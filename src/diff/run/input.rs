//! Standard input, which can be read once and is needed by every run.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;

/// Reads only as far as a program does, since the input may be endless or never come.
#[derive(Clone)]
pub struct Input {
    source: Arc<Mutex<Box<dyn Read + Send>>>,
    heard: Arc<Mutex<Vec<u8>>>,
}

impl Input {
    pub fn new(source: impl Read + Send + 'static) -> Self {
        Self {
            source: Arc::new(Mutex::new(Box::new(source))),
            heard: Arc::default(),
        }
    }

    /// Writes all of the input to `program` in the background, until either ends.
    pub(super) fn feed(&self, mut program: impl Write + Send + 'static) -> io::Result<()> {
        let input = self.clone();
        let feed = move || {
            let mut position = 0;
            while let Some(chunk) = input.after(position)
                && program.write_all(&chunk).is_ok()
            {
                position += chunk.len();
            }
        };
        thread::Builder::new()
            .name("input".into())
            .spawn(feed)
            .map(drop)
    }

    fn after(&self, position: usize) -> Option<Vec<u8>> {
        let known = || Some(self.heard.lock()[position..].to_vec()).filter(|rest| !rest.is_empty());
        known().or_else(|| {
            // An earlier run's feeder may be waiting here, and may hear more before we get our turn.
            let mut source = self.source.lock();
            known().or_else(|| {
                let mut chunk = vec![0; 1 << 16];
                let length = source.read(&mut chunk).ok()?;
                self.heard.lock().extend_from_slice(&chunk[..length]);
                known()
            })
        })
    }
}
