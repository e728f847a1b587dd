//! The system's users and groups, which only the C library can look up.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;

pub struct User {
    pub id: u32,
    pub name: Vec<u8>,
    pub home: Vec<u8>,
}

pub struct Group {
    pub id: u32,
    pub name: Vec<u8>,
}

/// The form of `getpwuid_r` and its kin.
type Search<Key, Entry> =
    unsafe extern "C" fn(Key, *mut Entry, *mut c_char, usize, *mut *mut Entry) -> c_int;

/// # Safety
/// `key` is valid for `search`, and `read` is safe for an entry that it has filled in.
unsafe fn find<Key: Copy, Entry, T>(
    search: Search<Key, Entry>,
    key: Key,
    read: unsafe fn(&Entry) -> T,
) -> Option<T> {
    let mut texts = vec![0; 1 << 10];
    loop {
        let (mut entry, mut found) = (MaybeUninit::uninit(), std::ptr::null_mut());
        // SAFETY: the entry points into `texts`, which is still there when it is read.
        unsafe {
            match search(
                key,
                entry.as_mut_ptr(),
                texts.as_mut_ptr(),
                texts.len(),
                &mut found,
            ) {
                libc::ERANGE => texts.resize(2 * texts.len(), 0),
                _ => return found.as_ref().map(|entry| read(entry)),
            }
        }
    }
}

impl User {
    pub fn current() -> Option<Self> {
        Self::with_id(rustix::process::getuid().as_raw())
    }

    pub fn with_id(id: u32) -> Option<Self> {
        // SAFETY: any number will do.
        unsafe { find(libc::getpwuid_r, id, Self::read) }
    }

    pub fn named(name: &CStr) -> Option<Self> {
        // SAFETY: the key is a C string.
        unsafe { find(libc::getpwnam_r, name.as_ptr(), Self::read) }
    }

    unsafe fn read(entry: &libc::passwd) -> Self {
        // SAFETY: these fields of an entry that was found are C strings.
        let [name, home] =
            [entry.pw_name, entry.pw_dir].map(|text| unsafe { CStr::from_ptr(text) });
        Self {
            id: entry.pw_uid,
            name: name.to_bytes().into(),
            home: home.to_bytes().into(),
        }
    }
}

impl Group {
    pub fn with_id(id: u32) -> Option<Self> {
        // SAFETY: any number will do.
        unsafe { find(libc::getgrgid_r, id, Self::read) }
    }

    pub fn named(name: &CStr) -> Option<Self> {
        // SAFETY: the key is a C string.
        unsafe { find(libc::getgrnam_r, name.as_ptr(), Self::read) }
    }

    unsafe fn read(entry: &libc::group) -> Self {
        Self {
            id: entry.gr_gid,
            // SAFETY: the name in an entry that was found is a C string.
            name: unsafe { CStr::from_ptr(entry.gr_name) }.to_bytes().into(),
        }
    }
}
