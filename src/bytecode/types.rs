//! Verification types (JVMS 4.10.1.2) in one word each.

/// The number of array dimensions above what is at the bottom of them. Equal words are equal types, and the kinds
/// are ordered so that each family is one comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type(u32);

const RETURN_ADDRESSES: u32 = 1 << 16;
const UNINITIALIZED: u32 = 2 << 16;
const CLASSES: u32 = 3 << 16;
const DIMENSION: u32 = 1 << 23;

impl Type {
    pub const TOP: Self = Self(0);
    pub const INT: Self = Self(1);
    pub const FLOAT: Self = Self(2);
    pub const LONG: Self = Self(4);
    pub const DOUBLE: Self = Self(5);
    const LONG_SECOND_HALF: Self = Self(6);
    const DOUBLE_SECOND_HALF: Self = Self(7);
    // These four occur only in arrays.
    pub const BOOLEAN: Self = Self(8);
    pub const BYTE: Self = Self(9);
    pub const CHAR: Self = Self(10);
    pub const SHORT: Self = Self(11);
    pub const VOID: Self = Self(12);
    /// No `new` can be at offset 65,535.
    pub const UNINITIALIZED_THIS: Self = Self::uninitialized(u16::MAX);
    pub const NULL: Self = Self(CLASSES);
    pub const OBJECT: Self = Self::class(0);
    pub const STRING: Self = Self::class(1);
    pub const THROWABLE: Self = Self::class(2);
    pub const CLONEABLE: Self = Self::class(3);
    pub const SERIALIZABLE: Self = Self::class(4);

    /// The names of the classes above, by number.
    pub const WELL_KNOWN: [&[u8]; 5] = [
        b"java/lang/Object",
        b"java/lang/String",
        b"java/lang/Throwable",
        b"java/lang/Cloneable",
        b"java/io/Serializable",
    ];

    /// How many classes have a number.
    pub const MAX_CLASSES: usize = (DIMENSION - CLASSES - 1) as usize;

    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The cases of assignment that need no class, without a branch.
    #[inline(always)]
    pub fn is_plainly_assignable_to(self, target: Self) -> bool {
        let is_universal = (self == Self::NULL) | (target == Self::OBJECT);
        (self == target)
            | (target == Self::TOP)
            | (is_universal & self.is_reference() & target.is_reference())
    }

    pub const fn class(number: usize) -> Self {
        Self(CLASSES + 1 + number as u32)
    }

    pub const fn uninitialized(offset: u16) -> Self {
        Self(UNINITIALIZED + offset as u32)
    }

    pub const fn return_address(subroutine: u16) -> Self {
        Self(RETURN_ADDRESSES + subroutine as u32)
    }

    /// The element type that a descriptor's letter stands for.
    pub const fn primitive(letter: u8) -> Self {
        // A `match` would be a jump that is often mispredicted.
        const BY_LETTER: [Type; 256] = {
            let mut types = [Type::TOP; 256];
            types[b'Z' as usize] = Type::BOOLEAN;
            types[b'B' as usize] = Type::BYTE;
            types[b'C' as usize] = Type::CHAR;
            types[b'S' as usize] = Type::SHORT;
            types[b'I' as usize] = Type::INT;
            types[b'J' as usize] = Type::LONG;
            types[b'F' as usize] = Type::FLOAT;
            types[b'D' as usize] = Type::DOUBLE;
            types[b'V' as usize] = Type::VOID;
            types
        };
        BY_LETTER[letter as usize]
    }

    /// The letter of a primitive type in descriptors.
    pub fn letter(self) -> Option<u8> {
        b"ZBCSIJFDV"
            .iter()
            .copied()
            .find(|&letter| Self::primitive(letter) == self)
    }

    /// What a value of this type is on the stack: the small integers are all `int` there.
    pub const fn widened(self) -> Self {
        if self.0 & !3 == Self::BOOLEAN.0 {
            Self::INT
        } else {
            self
        }
    }

    /// Whether it is `long` or `double`.
    pub const fn is_wide(self) -> bool {
        self.0 & !1 == Self::LONG.0
    }

    pub const fn slots(self) -> usize {
        1 + self.is_wide() as usize
    }

    /// What follows a wide type in the next slot.
    pub const fn second_half(self) -> Self {
        Self(self.0.wrapping_add(2))
    }

    pub const fn first_half(self) -> Self {
        Self(self.0 - 2)
    }

    pub const fn is_second_half(self) -> bool {
        self.0 == Self::LONG_SECOND_HALF.0 || self.0 == Self::DOUBLE_SECOND_HALF.0
    }

    /// Whether it is a class, an array or `null`.
    pub const fn is_reference(self) -> bool {
        self.0 >= Self::NULL.0
    }

    pub const fn is_reference_or_uninitialized(self) -> bool {
        self.0 >= UNINITIALIZED
    }

    pub const fn is_uninitialized(self) -> bool {
        self.0 >> 16 == UNINITIALIZED >> 16
    }

    /// Whether a `new` made it.
    pub const fn is_new_object(self) -> bool {
        self.is_uninitialized() && self.0 != Self::UNINITIALIZED_THIS.0
    }

    pub const fn is_return_address(self) -> bool {
        self.0 >> 16 == RETURN_ADDRESSES >> 16
    }

    /// The offset of an uninitialised object's `new`, or of a return address's subroutine.
    pub const fn offset(self) -> u16 {
        self.0 as u16
    }

    pub const fn is_class(self) -> bool {
        self.0 > Self::NULL.0 && self.0 < DIMENSION
    }

    /// The inverse of [`Type::class`].
    pub const fn number(self) -> usize {
        (self.0 - CLASSES - 1) as usize
    }

    pub const fn is_array(self) -> bool {
        self.0 >= DIMENSION
    }

    /// Whether it is one of the two interfaces that arrays implement.
    pub const fn is_array_interface(self) -> bool {
        self.0 == Self::CLONEABLE.0 || self.0 == Self::SERIALIZABLE.0
    }

    pub const fn dimensions(self) -> u32 {
        self.0 / DIMENSION
    }

    /// This type under `dimensions` more dimensions.
    pub const fn array(self, dimensions: u32) -> Self {
        Self(self.0.wrapping_add(dimensions.wrapping_mul(DIMENSION)))
    }

    /// What an array holds. Loading from `null` gives `null`.
    pub const fn component(self) -> Self {
        if self.is_array() {
            Self(self.0 - DIMENSION)
        } else {
            self
        }
    }

    /// What is under all the dimensions.
    pub const fn element(self) -> Self {
        Self(self.0 % DIMENSION)
    }
}
