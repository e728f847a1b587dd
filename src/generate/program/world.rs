//! The loaders, types and members that a program plays with.

use arbitrary::{Result, Unstructured};

use super::kits::Theme;
use crate::generate::{Delegation, Loader};
use crate::names::Access;

/// A class that every loader defines and that descriptors mention, so that loading constraints arise.
pub const SHARED: &str = "s/Shared";

/// A name and a descriptor.
pub type Signature = (&'static str, &'static str);

/// So few that members often hide and override one another.
pub const FIELDS: &[Signature] = &[
    ("f", "I"),
    ("f", "I"),
    ("g", "Ljava/lang/String;"),
    ("h", "Ls/Shared;"),
];
const PLAIN: Signature = ("m", "()V");
const CLONE: Signature = ("clone", "()Ljava/lang/Object;");

/// A program uses one of these. If two methods of a class broke a constraint, the JVM might name either.
const METHODS: [&[Signature]; 2] = [
    &[
        PLAIN,
        PLAIN,
        PLAIN,
        CLONE,
        ("m", "(Ls/Shared;)V"),
        ("m", "(Ls/Shared;)V"),
    ],
    &[
        PLAIN,
        PLAIN,
        PLAIN,
        CLONE,
        ("n", "()[Ls/Shared;"),
        ("n", "()[Ls/Shared;"),
    ],
];

/// Around the versions that brought stack maps, transitive overriding, default methods, the rule on final fields, and
/// nests.
const VERSIONS: [u16; 9] = [49, 50, 51, 52, 53, 55, 61, 61, 61];
pub const FIRST_WITH_HANDLES: u16 = 51;
pub const FIRST_WITH_DEFAULTS: u16 = 52;
pub const FIRST_WITH_NESTS: u16 = 55;

pub struct World {
    /// Without their classes. The first is an ancestor of the rest.
    pub loaders: Vec<Loader>,
    /// Supertypes come first.
    pub types: Vec<Type>,
    pub style: Style,
    pub methods: &'static [Signature],
}

/// Odds out of 16, drawn once for each program, so that programs differ in kind and not only in detail.
pub struct Style {
    interface: u8,
    /// Whether interfaces have only abstract methods, which classes then seldom implement.
    pub has_pure_interfaces: bool,
    restricted_access: u8,
    pub wrong_reference: u8,
    pub busy_initialiser: u8,
    pub failing_initialiser: u8,
    pub field_access: u8,
    /// Without one, the program needs nothing but its own classes.
    pub theme: Option<Theme>,
}

pub struct Type {
    pub name: String,
    pub loader: usize,
    /// Another loader that has the same class file.
    pub twin_loader: Option<usize>,
    pub major: u16,
    pub access: Access,
    pub superclass: Option<usize>,
    pub interfaces: Vec<usize>,
    pub fields: Vec<(Access, Signature)>,
    pub methods: Vec<(Access, Signature)>,
    pub nest_host: Option<usize>,
}

pub fn odds(u: &mut Unstructured<'_>, sixteenths: u8) -> Result<bool> {
    // When the bytes run out, nothing happens any more.
    Ok(u.int_in_range(0..=15)? >= 16 - sixteenths)
}

impl World {
    pub fn new(u: &mut Unstructured<'_>, theme: Option<Theme>) -> Result<Self> {
        let style = Style {
            interface: *u.choose(&[2, 6, 6, 10, 12])?,
            has_pure_interfaces: odds(u, 3)?,
            restricted_access: *u.choose(&[0, 0, 4, 10])?,
            wrong_reference: *u.choose(&[0, 1, 1, 4])?,
            busy_initialiser: *u.choose(&[0, 6, 14])?,
            failing_initialiser: *u.choose(&[0, 0, 2, 5])?,
            field_access: *u.choose(&[1, 6, 11])?,
            theme,
        };
        let mut world = Self {
            loaders: Vec::new(),
            types: Vec::new(),
            style,
            methods: u.choose(&METHODS)?,
        };
        for name in ["app", "web", "plugin"]
            .into_iter()
            .take(*u.choose(&[1, 1, 2, 2, 3])?)
        {
            let earlier = world.loaders.len();
            let parent = if earlier > 0 {
                Some(u.choose_index(earlier)?)
            } else {
                None
            };
            let delegation = if earlier > 0 && odds(u, 12)? {
                Delegation::ChildFirst
            } else {
                Delegation::ParentFirst
            };
            world.loaders.push(Loader {
                parent,
                delegation,
                ..Loader::new(name, Vec::new())
            });
        }
        let count = u.int_in_range(2..=7)?;
        for position in 0..count {
            let new = world.new_type(u, position * world.loaders.len() / count)?;
            world.types.push(new);
        }
        Ok(world)
    }

    fn new_type(&self, u: &mut Unstructured<'_>, loader: usize) -> Result<Type> {
        let package = *u.choose(&["p/", "p/", "q/"])?;
        let is_interface = odds(u, self.style.interface)?;
        let kind = match is_interface {
            true => Access::INTERFACE | Access::ABSTRACT,
            false if odds(u, 2)? => Access::SUPER | Access::ABSTRACT,
            false => Access::SUPER,
        };
        let visibility = if odds(u, self.style.restricted_access / 3)? {
            0
        } else {
            Access::PUBLIC
        };
        let mut new = Type {
            name: format!(
                "{package}{}{}",
                if is_interface { 'I' } else { 'C' },
                self.types.len()
            ),
            loader,
            twin_loader: Some(u.choose_index(self.loaders.len())?).filter(|&other| other > loader),
            major: (*u.choose(&VERSIONS)?).max(if is_interface { FIRST_WITH_DEFAULTS } else { 0 }),
            access: Access(kind | visibility),
            superclass: None,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            nest_host: None,
        };
        if odds(u, 11)? {
            new.twin_loader = None;
        }
        for position in self.visible_from(loader) {
            let earlier = &self.types[position];
            if earlier.access.is_interface() && odds(u, 9)? {
                new.interfaces
                    .insert(u.int_in_range(0..=new.interfaces.len())?, position);
            } else if !earlier.access.is_interface()
                && !is_interface
                && self.may_be_extended(position)
                && odds(u, 11)?
            {
                new.superclass = Some(position);
            }
            let may_host =
                earlier.nest_host.is_none() && earlier.major.min(new.major) >= FIRST_WITH_NESTS;
            if may_host && odds(u, self.style.restricted_access / 2)? {
                new.nest_host = Some(position);
            }
        }
        for _ in 0..u.int_in_range(0..=2)? {
            add_member(
                &mut new.fields,
                self.field_flags(u, is_interface)?,
                *u.choose(FIELDS)?,
            );
        }
        let methods = match (self.style.has_pure_interfaces, is_interface) {
            (true, true) => 1..=3,
            (true, false) => 0..=1,
            (false, _) => 0..=3,
        };
        for _ in 0..u.int_in_range(methods)? {
            let (flags, signature) = (
                self.method_flags(u, is_interface)?,
                *u.choose(self.methods)?,
            );
            let is_unsafe = if is_virtual(Access(flags)) {
                self.may_crash_hotspot(&new, signature)
            } else {
                self.may_get_stub(&new, signature)
            };
            if !is_unsafe {
                add_member(&mut new.methods, flags, signature);
            }
        }
        Ok(new)
    }

    /// A subclass whose loader had the twin of an indirect superclass would not verify.
    fn may_be_extended(&self, class: usize) -> bool {
        let mut above = std::iter::successors(self.types[class].superclass, |&above| {
            self.types[above].superclass
        });
        above.all(|above| self.types[above].twin_loader.is_none())
    }

    /// HotSpot 17 and 25 can crash on the subclass of an old class that has a method with a static or private namesake above it.
    fn may_crash_hotspot(&self, new: &Type, signature: Signature) -> bool {
        let above = std::iter::successors(new.superclass, |&above| self.types[above].superclass);
        let mut inherited = above.flat_map(|above| &self.types[above].methods);
        new.major < FIRST_WITH_HANDLES
            && inherited.any(|&(access, other)| other == signature && !is_virtual(access))
    }

    /// Whether HotSpot may give the type a method that throws, for want of a single default one. If the type also had a
    /// private or static namesake, which of the two a call finds would depend on the addresses of the JVM's symbols.
    fn may_get_stub(&self, new: &Type, signature: Signature) -> bool {
        let is_above = |&above: &usize| {
            new.superclass
                .iter()
                .chain(&new.interfaces)
                .any(|&next| self.is_subtype(next, above))
        };
        let above = (0..self.types.len())
            .filter(is_above)
            .map(|above| &self.types[above]);
        let interfaces = above.filter(|above| above.access.is_interface());
        let inherited: Vec<_> = interfaces
            .flat_map(|interface| {
                interface
                    .methods
                    .iter()
                    .map(move |method| (interface, method))
            })
            .filter(|(_, (access, other))| *other == signature && is_virtual(*access))
            .collect();
        inherited.len() > 1
            || inherited.iter().any(|(interface, (access, _))| {
                access.is_abstract() || interface.twin_loader.is_some()
            })
    }

    fn visibility(&self, u: &mut Unstructured<'_>) -> Result<u16> {
        let is_restricted = odds(u, self.style.restricted_access)?;
        Ok(if is_restricted {
            *u.choose(&[0, 0, Access::PROTECTED, Access::PRIVATE])?
        } else {
            Access::PUBLIC
        })
    }

    fn field_flags(&self, u: &mut Unstructured<'_>, in_interface: bool) -> Result<u16> {
        const CONSTANT: u16 = Access::STATIC | Access::FINAL;
        if in_interface {
            return Ok(Access::PUBLIC | CONSTANT);
        }
        Ok(self.visibility(u)?
            | u.choose(&[
                Access::STATIC,
                Access::STATIC,
                Access::STATIC,
                CONSTANT,
                0,
                0,
                Access::FINAL,
            ])?)
    }

    fn method_flags(&self, u: &mut Unstructured<'_>, in_interface: bool) -> Result<u16> {
        if in_interface && self.style.has_pure_interfaces {
            return Ok(Access::PUBLIC | Access::ABSTRACT);
        }
        let visibility = match self.visibility(u)? {
            Access::PUBLIC => Access::PUBLIC,
            _ if in_interface => *u.choose(&[Access::PUBLIC, Access::PRIVATE])?,
            other => other,
        };
        let kind = *u.choose(&[0, 0, 0, 0, Access::STATIC, Access::ABSTRACT])?;
        Ok(
            if (visibility, kind) == (Access::PRIVATE, Access::ABSTRACT) {
                visibility
            } else {
                visibility | kind
            },
        )
    }

    /// The types that a loader or one of its ancestors has.
    pub fn visible_from(&self, loader: usize) -> Vec<usize> {
        let ancestry =
            || std::iter::successors(Some(loader), |&loader| self.loaders[loader].parent);
        (0..self.types.len())
            .filter(|&position| ancestry().any(|loader| loader == self.types[position].loader))
            .collect()
    }

    /// Whether `above` is `below` or one of its supertypes.
    pub fn is_subtype(&self, below: usize, above: usize) -> bool {
        let Type {
            superclass,
            interfaces,
            ..
        } = &self.types[below];
        below == above
            || superclass
                .iter()
                .chain(interfaces)
                .any(|&next| self.is_subtype(next, above))
    }
}

fn add_member(members: &mut Vec<(Access, Signature)>, flags: u16, signature: Signature) {
    if members.iter().all(|&(_, other)| other != signature) {
        members.push((Access(flags), signature));
    }
}

fn is_virtual(access: Access) -> bool {
    !access.is_static() && !access.is_private()
}
