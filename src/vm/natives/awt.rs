//! The classes of AWT that are plain Java once initialised. Libraries use colours, shapes and images without drawing.

use crate::vm::natives::binding::Binding;
use crate::vm::natives::{Class, native, nothing};

const PLAIN: &[Binding] = &[native("initIDs", nothing)];

pub const CLASSES: &[Class] = &[
    ("java/awt/Color", PLAIN),
    ("java/awt/Component", PLAIN),
    ("java/awt/Container", PLAIN),
    ("java/awt/Dimension", PLAIN),
    ("java/awt/Font", PLAIN),
    ("java/awt/Insets", PLAIN),
    ("java/awt/Rectangle", PLAIN),
    ("java/awt/Toolkit", PLAIN),
    ("java/awt/event/InputEvent", PLAIN),
    ("java/awt/event/KeyEvent", PLAIN),
    ("java/awt/event/MouseEvent", PLAIN),
    ("java/awt/image/BufferedImage", PLAIN),
    ("java/awt/image/ColorModel", PLAIN),
    ("java/awt/image/IndexColorModel", PLAIN),
    ("java/awt/image/Kernel", PLAIN),
    ("java/awt/image/Raster", PLAIN),
    ("java/awt/image/SampleModel", PLAIN),
    ("java/awt/image/SinglePixelPackedSampleModel", PLAIN),
    ("sun/awt/image/ByteComponentRaster", PLAIN),
    ("sun/awt/image/BytePackedRaster", PLAIN),
    ("sun/awt/image/IntegerComponentRaster", PLAIN),
    ("sun/awt/image/ShortComponentRaster", PLAIN),
    ("sun/java2d/Disposer", PLAIN),
];
