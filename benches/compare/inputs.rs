//! The jars that the benchmark reads, and those that it makes of them.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use classproof::source::{Archive, Source, class_name_at};
use libdeflater::{CompressionLvl, Compressor};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use rayon::prelude::*;

pub type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// How many classes a namespace must have to be renamed in each copy. The others count only once.
const LARGE_NAMESPACE: usize = 100;

/// The jars of a folder, sorted.
pub fn jars(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Outcome<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jar"));
    paths.sort();
    Ok(paths)
}

/// Writes a jar of one class of `jar`.
pub fn extract(jar: &Path, path: &str, to: &Path) -> Outcome {
    let bytes = Archive::open(jar)?
        .read(path)?
        .ok_or("the corpus lacks the class that stands for one class")?;
    write_jar(to, [(path.to_owned(), bytes.to_vec())])
}

/// Writes ten copies of the corpus's classes, each in packages of its own, so that all are different classes.
pub fn tenfold(corpus: &[PathBuf], folder: &Path) -> Outcome {
    let archives = corpus
        .iter()
        .map(|jar| Archive::open(jar))
        .collect::<Result<Vec<_>, _>>()?;
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    let mut seen = std::collections::HashSet::new();
    let classes: Vec<Vec<&str>> = archives
        .iter()
        .map(|jar| {
            jar.paths()
                .filter(|path| class_name_at(path).is_some() && seen.insert(*path))
                .collect()
        })
        .collect();
    classes
        .iter()
        .flatten()
        .filter_map(|path| namespace(path))
        .for_each(|prefix| *sizes.entry(prefix).or_default() += 1);
    let is_jdks = |prefix: &str| {
        ["javax/", "com/sun/", "org/w3c/", "org/xml/"]
            .iter()
            .any(|it| prefix.starts_with(it))
    };
    sizes.retain(|prefix, size| *size >= LARGE_NAMESPACE && !is_jdks(prefix));

    let partial = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
    archives.par_iter().zip(&classes).enumerate().try_for_each(
        |(number, (jar, paths))| -> Outcome {
            if paths.is_empty() {
                return Ok(());
            }
            let contents = paths
                .iter()
                .map(|path| Ok(jar.read(path)?.unwrap_or_default()))
                .collect::<Outcome<Vec<_>>>()?;
            // Names keep their length, so nothing else in a class file has to change.
            let places = |bytes: &[u8]| -> Vec<usize> {
                let ends = |prefix: &&str| {
                    memchr::memmem::find_iter(bytes, prefix)
                        .map(|at| at + prefix.len() - 2)
                        .collect::<Vec<_>>()
                };
                sizes.keys().flat_map(ends).collect()
            };
            let marked: Vec<_> = paths
                .iter()
                .zip(&contents)
                .map(|(path, bytes)| [path.as_bytes(), bytes].map(|it| (it, places(it))))
                .collect();
            for digit in b'0'..=b'9' {
                let rename = |(bytes, places): &(&[u8], Vec<usize>)| {
                    let mut renamed = bytes.to_vec();
                    places.iter().for_each(|&place| renamed[place] = digit);
                    renamed
                };
                let entries = marked.iter().map(|[path, bytes]| {
                    (
                        String::from_utf8_lossy(&rename(path)).into_owned(),
                        rename(bytes),
                    )
                });
                write_jar(
                    &partial
                        .path()
                        .join(format!("{}-{number:03}.jar", char::from(digit))),
                    entries,
                )?;
            }
            Ok(())
        },
    )?;
    Ok(fs::rename(partial.keep(), folder)?)
}

/// Such as `scala/` or `org/apache/`.
fn namespace(path: &str) -> Option<&str> {
    let first = path.find('/')? + 1;
    Some(
        &path[..if first > "org/".len() {
            first
        } else {
            first + path[first..].find('/')? + 1
        }],
    )
}

fn write_jar(path: &Path, entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Outcome {
    let mut jar = ZipArchiveWriter::new(BufWriter::new(File::create(path)?));
    let mut compressor = Compressor::new(CompressionLvl::fastest());
    for (name, bytes) in entries {
        let mut deflated = vec![0; compressor.deflate_compress_bound(bytes.len())];
        let length = compressor.deflate_compress(&bytes, &mut deflated)?;
        let (mut entry, config) = jar
            .new_file(name.as_str())
            .compression_method(CompressionMethod::DEFLATE)
            .start()?;
        entry.write_all(&deflated[..length])?;
        let mut counter = config.wrap(std::io::sink());
        counter.write_all(&bytes)?;
        entry.finish(counter.finish()?.1)?;
    }
    Ok(jar.finish()?.flush()?)
}
