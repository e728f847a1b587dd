//! `Inflater` and `Deflater`. Each of their buffers is part of an array, or an address and a length.

use libz_sys::{Z_BUF_ERROR, Z_DATA_ERROR, Z_MEM_ERROR, Z_NEED_DICT, Z_OK, Z_STREAM_END};

use super::zlib::{Progress, Step, Stream};
use crate::vm::natives::binding::Binding;
use crate::vm::natives::os::buffer::{Buffer, Region};
use crate::vm::natives::os::{handles, truncation};
use crate::vm::natives::{Class, native, nothing};
use crate::vm::{Elements, Exception, Obj, Throws, Vm};

#[rustfmt::skip]
pub const CLASSES: &[Class] = &[
    ("java/util/zip/Inflater", &[
        native("initIDs", nothing),
        native("init", |vm: &Vm, is_raw: bool| create(vm, None, is_raw)),
        native("inflateBytesBytes", |vm: &Vm, this, id, Region(input), Region(output)| {
            inflate(vm, this, id, input, output)
        }),
        native("inflateBytesBuffer", |vm: &Vm, this, id, Region(input), Buffer(output)| {
            inflate(vm, this, id, input, output)
        }),
        native("inflateBufferBytes", |vm: &Vm, this, id, Buffer(input), Region(output)| {
            inflate(vm, this, id, input, output)
        }),
        native("inflateBufferBuffer", |vm: &Vm, this, id, Buffer(input), Buffer(output)| {
            inflate(vm, this, id, input, output)
        }),
    ]),
    ("java/util/zip/Deflater", &[
        native("init", |vm: &Vm, level, strategy, is_raw| create(vm, Some((level, strategy)), is_raw)),
        native("deflateBytesBytes", |vm: &Vm, _: Obj, id, Region(input), Region(output), flush, change| {
            deflate(vm, id, input, output, flush, change)
        }),
        native("deflateBytesBuffer", |vm: &Vm, _: Obj, id, Region(input), Buffer(output), flush, change| {
            deflate(vm, id, input, output, flush, change)
        }),
        native("deflateBufferBytes", |vm: &Vm, _: Obj, id, Buffer(input), Region(output), flush, change| {
            deflate(vm, id, input, output, flush, change)
        }),
        native("deflateBufferBuffer", |vm: &Vm, _: Obj, id, Buffer(input), Buffer(output), flush, change| {
            deflate(vm, id, input, output, flush, change)
        }),
    ]),
    ("java/util/zip/Inflater", SHARED),
    ("java/util/zip/Deflater", SHARED),
];

const SHARED: &[Binding] = &[
    native("setDictionary", |vm: &Vm, id, Region(bytes)| {
        set_dictionary(vm, id, bytes)
    }),
    native("setDictionaryBuffer", |vm: &Vm, id, Buffer(bytes)| {
        set_dictionary(vm, id, bytes)
    }),
    native("getAdler", |vm: &Vm, id| {
        with(vm, id, |stream| stream.adler() as i32)
    }),
    native("reset", |vm: &Vm, id| with(vm, id, Stream::reset)),
    native("end", handles::remove::<Stream>),
];

fn create(vm: &Vm, settings: Option<(i32, i32)>, is_raw: bool) -> Throws<i64> {
    let stream = Stream::new(settings, is_raw).map_err(|status| match status {
        Z_MEM_ERROR => vm.throw_bare("java/lang/OutOfMemoryError"),
        _ => vm.throw_bare("java/lang/IllegalArgumentException"),
    })?;
    Ok(handles::insert(vm, stream))
}

fn with<T>(vm: &Vm, id: i64, action: impl FnOnce(&mut Stream) -> T) -> Throws<T> {
    let result = handles::with(vm, id, action)?;
    truncation::check(vm).map(|()| result)
}

fn failure(vm: &Vm, id: i64, class: &str) -> Exception {
    with(vm, id, Stream::message).map_or_else(
        |other| other,
        |message| vm.throw_caused(class, message.as_deref(), None),
    )
}

fn set_dictionary(vm: &Vm, id: i64, dictionary: Elements<u8>) -> Throws<()> {
    match with(vm, id, |stream| stream.set_dictionary(dictionary))? {
        Z_OK => Ok(()),
        _ => Err(failure(vm, id, "java/lang/IllegalArgumentException")),
    }
}

/// The two counts in 31 bits each, whether the stream has ended, and a flag.
fn pack(
    Progress {
        status,
        read,
        written,
    }: Progress,
    flag: bool,
) -> i64 {
    read as i64
        | (written as i64) << 31
        | i64::from(status == Z_STREAM_END) << 62
        | i64::from(flag) << 63
}

fn inflate(
    vm: &Vm,
    inflater: Obj,
    id: i64,
    input: Elements<u8>,
    output: Elements<u8>,
) -> Throws<i64> {
    let progress = with(vm, id, |stream| {
        stream.advance(Step::Inflate, input, output)
    })?;
    match progress.status {
        status @ (Z_OK | Z_STREAM_END | Z_BUF_ERROR | Z_NEED_DICT) => {
            Ok(pack(progress, status == Z_NEED_DICT))
        }
        Z_DATA_ERROR => {
            inflater.set_field("inputConsumed", progress.read as i32);
            inflater.set_field("outputConsumed", progress.written as i32);
            Err(failure(vm, id, "java/util/zip/DataFormatException"))
        }
        Z_MEM_ERROR => Err(vm.throw_bare("java/lang/OutOfMemoryError")),
        _ => Err(failure(vm, id, "java/lang/InternalError")),
    }
}

/// `change` is zero, or has its lowest bit set under a new strategy and level. The flag says that it is still due.
fn deflate(
    vm: &Vm,
    id: i64,
    input: Elements<u8>,
    output: Elements<u8>,
    flush: i32,
    change: i32,
) -> Throws<i64> {
    let changes = change & 1 != 0;
    let step = if changes {
        Step::Configure {
            level: change >> 3,
            strategy: change >> 1 & 3,
        }
    } else {
        Step::Deflate { flush }
    };
    let progress = with(vm, id, |stream| stream.advance(step, input, output))?;
    match progress.status {
        status @ (Z_OK | Z_STREAM_END | Z_BUF_ERROR) => {
            Ok(pack(progress, changes && status == Z_BUF_ERROR))
        }
        _ => Err(failure(vm, id, "java/lang/InternalError")),
    }
}
