//! A view of the file system in which every file is at its real path, and no write reaches it.
//!
//! The program gets a mount namespace of its own. There an overlay covers each folder that it may want to change,
//! and keeps the changes in the stage. All else is read-only. Nothing is copied until it is written.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_ulong};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, ptr};

use super::{checked, remove_tree, symlink};

/// The folder in the stage that holds what a run has changed.
const CHANGES: &str = "changes";

/// Devices, sockets and the kernel's own files do not work through an overlay.
const LIVE_FOLDERS: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];

#[derive(Clone)]
pub struct Layers {
    layers: Vec<Layer>,
    folder: CString,
    /// The one folder whose real files can be written.
    stage: CString,
    /// The lines that keep our user and group as they are in a new user namespace.
    user_map: String,
    group_map: String,
}

#[derive(Clone)]
struct Layer {
    folder: CString,
    /// Whether the program cannot do without it. Any other stays read-only if its file system takes no overlay.
    is_needed: bool,
    /// The overlay's options with the system's privileges, and with those of a user namespace.
    privileged: CString,
    unprivileged: CString,
}

impl Layers {
    /// Layers for a program that runs in `folder`, if this system lets us make them. Both paths are canonical.
    pub fn new(folder: &Path, stage: &Path) -> io::Result<Self> {
        // SAFETY: these calls cannot fail, and touch no memory.
        let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
        let survey = Survey {
            mounts: mount_points()?,
            owner: (user, group),
        };
        let layers = survey.covers(folder)?.into_iter().enumerate();
        let layers =
            layers.map(|(index, (folder, is_needed))| Layer::new(index, &folder, is_needed));
        let layers = Self {
            layers: layers.collect::<io::Result<_>>()?,
            folder: c_path(folder)?,
            stage: c_path(stage)?,
            user_map: format!("{user} {user} 1"),
            group_map: format!("{group} {group} 1"),
        };

        // Containers and security modules refuse in many ways, so the only test is to try.
        let mut trial = Command::new("trial");
        layers.enclose(&mut trial)?;
        // SAFETY: `_exit` neither allocates nor locks.
        unsafe { trial.pre_exec(|| libc::_exit(0)) };
        if trial.status()?.success() {
            Ok(layers)
        } else {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }

    /// Forgets the last run's changes, and has `command` start under the layers.
    pub fn enclose(&self, command: &mut Command) -> io::Result<()> {
        let changes = rust_path(&self.stage).join(CHANGES);
        if changes.exists() {
            remove_tree(&changes)?;
        }
        for (index, layer) in self.layers.iter().enumerate() {
            let (real, parts) = (rust_path(&layer.folder), changes.join(index.to_string()));
            fs::create_dir_all(parts.join("work"))?;
            fs::create_dir(parts.join("upper"))?;
            fs::set_permissions(parts.join("upper"), fs::metadata(real)?.permissions())?;
            // Through a link, the options hold no character that they would have to escape.
            symlink(real, &parts.join("lower"))?;
        }
        let layers = self.clone();
        // SAFETY: `enter` makes only system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(move || layers.enter()) };
        Ok(())
    }

    fn enter(&self) -> io::Result<()> {
        let is_privileged = unshare(libc::CLONE_NEWNS).is_ok();
        if !is_privileged {
            unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &self.user_map)?;
            write(c"/proc/self/gid_map", &self.group_map)?;
        }
        // No mount below may show outside the namespace.
        mount(c"", c"/", libc::MS_REC | libc::MS_PRIVATE, c"")?;
        // The current folder stays the real stage, even when an overlay covers its path.
        change_folder(&self.stage)?;
        // Now the stage is a mount of its own, which can stay writable alone.
        mount(c".", &self.stage, libc::MS_BIND, c"")?;
        change_folder(&self.stage)?;
        set_read_only(c"/", true)?;
        set_read_only(c".", false)?;
        for layer in &self.layers {
            let options = if is_privileged {
                &layer.privileged
            } else {
                &layer.unprivileged
            };
            let mounted = mount(c"overlay", &layer.folder, 0, options);
            if layer.is_needed {
                mounted?;
            }
        }
        mount(c".", &self.stage, libc::MS_BIND, c"")?;
        change_folder(&self.folder)
    }
}

impl Layer {
    fn new(index: usize, folder: &Path, is_needed: bool) -> io::Result<Self> {
        let parts = format!("{CHANGES}/{index}");
        // Without `volatile`, the end of each run would flush the whole disk.
        let common =
            format!("lowerdir={parts}/lower,upperdir={parts}/upper,workdir={parts}/work,volatile");
        Ok(Self {
            folder: c_path(folder)?,
            is_needed,
            privileged: CString::new(format!("{common},redirect_dir=on"))?,
            unprivileged: CString::new(format!("{common},userxattr"))?,
        })
    }
}

/// What limits the choice of folders to cover.
struct Survey {
    mounts: Vec<PathBuf>,
    owner: (u32, u32),
}

impl Survey {
    /// The folders to cover, outer ones first, each with whether it is needed.
    fn covers(&self, folder: &Path) -> io::Result<BTreeMap<PathBuf, bool>> {
        let mut covers = BTreeMap::new();
        for place in existing_folders([folder.to_owned(), env::temp_dir(), "/tmp".into()]) {
            let Some(widest) = self.possible_covers(&place).last() else {
                let reason = format!("no overlay can cover {}", place.display());
                return Err(io::Error::other(reason));
            };
            covers.insert(widest.to_owned(), true);
        }

        let mut wanted = Vec::from_iter(env::home_dir());
        wanted.extend(["/var/tmp", "/dev/shm"].map(PathBuf::from));
        wanted.extend(fs::read_dir("/")?.flatten().map(|entry| entry.path()));
        wanted.retain(|place| !LIVE_FOLDERS.iter().any(|live| place == Path::new(live)));
        for place in existing_folders(wanted) {
            // Linux stacks no more than two overlays, and the system's own may be one.
            let is_apart = |wide: &&Path| {
                let overlaps = |cover: &PathBuf| cover.starts_with(wide) || wide.starts_with(cover);
                !covers.keys().any(overlaps)
            };
            if let Some(widest) = self.possible_covers(&place).filter(is_apart).last() {
                covers.insert(widest.to_owned(), false);
            }
        }
        Ok(covers)
    }

    /// The folders whose overlay would let a program write in `place`, from the narrowest.
    fn possible_covers<'a>(&self, place: &'a Path) -> impl Iterator<Item = &'a Path> {
        // An overlay copies the folders on the way to a changed file, and only root can copy another user's.
        let mut can_be_copied = true;
        place.ancestors().take_while(move |&folder| {
            let hides_mounts = self
                .mounts
                .iter()
                .any(|mount| mount != folder && mount.starts_with(folder));
            let is_possible = can_be_copied && !hides_mounts && folder.parent().is_some();
            can_be_copied = self.owner.0 == 0
                || fs::metadata(folder).is_ok_and(|it| (it.uid(), it.gid()) == self.owner);
            is_possible
        })
    }
}

fn existing_folders(paths: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    let real = paths.into_iter().flat_map(|path| path.canonicalize());
    real.filter(|path| path.is_dir())
}

/// The fifth field of each line, as proc_pid_mountinfo(5) describes them.
fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let unescaped = |field: &str| {
        let escapes = [
            (r"\040", " "),
            (r"\011", "\t"),
            (r"\012", "\n"),
            (r"\134", r"\"),
        ];
        let replace = |text: String, (escape, meaning)| text.replace::<&str>(escape, meaning);
        PathBuf::from(escapes.into_iter().fold(field.to_owned(), replace))
    };
    let table = String::from_utf8_lossy(&table);
    let fields = table.lines().filter_map(|line| line.split(' ').nth(4));
    Ok(fields.map(unescaped).collect())
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn rust_path(path: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(path.to_bytes()))
}

fn unshare(namespaces: libc::c_int) -> io::Result<()> {
    // SAFETY: no memory is involved.
    checked(unsafe { libc::unshare(namespaces) }).map(drop)
}

fn change_folder(path: &CStr) -> io::Result<()> {
    // SAFETY: the path is a C string.
    checked(unsafe { libc::chdir(path.as_ptr()) }).map(drop)
}

fn write(path: &CStr, text: &str) -> io::Result<()> {
    // SAFETY: the path is a C string, the write stays within the text, and the file is ours to close.
    unsafe {
        let file = checked(libc::open(path.as_ptr(), libc::O_WRONLY))?;
        let written = checked(libc::write(file, text.as_ptr().cast(), text.len()));
        libc::close(file);
        written.map(drop)
    }
}

/// Mounts an overlay, unless `flags` ask for something else.
fn mount(source: &CStr, target: &CStr, flags: c_ulong, options: &CStr) -> io::Result<()> {
    let (source, target, kind) = (source.as_ptr(), target.as_ptr(), c"overlay".as_ptr());
    // SAFETY: each pointer is to a C string.
    checked(unsafe { libc::mount(source, target, kind, flags, options.as_ptr().cast()) }).map(drop)
}

/// Changes the mount at `path`, and all below it.
fn set_read_only(path: &CStr, is_read_only: bool) -> io::Result<()> {
    let flag = |is_set| if is_set { libc::MOUNT_ATTR_RDONLY } else { 0 };
    let change = libc::mount_attr {
        attr_set: flag(is_read_only),
        attr_clr: flag(!is_read_only),
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the path is a C string, and the size is that of the structure.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            ptr::from_ref(&change),
            size_of_val(&change),
        )
    };
    checked(result).map(drop)
}
