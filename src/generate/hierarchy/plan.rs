//! Choosing loaders, types, supertypes and methods that go together.

use arbitrary::{Result, Unstructured};

use crate::classfile::AttributeKind;
use crate::dialect::Dialect;
use crate::generate::format::choose_major;
use crate::generate::{Delegation, Import, Loader};
use crate::names::Access;

pub const OBJECT: &str = "java/lang/Object";

/// A class that several loaders define and that descriptors mention, so that loading constraints arise.
pub const SHARED: &str = "s/Shared";

/// So few that methods often override one another.
pub const METHODS: &[(&str, &str)] = &[
    ("m", "(Ls/Shared;)V"),
    ("m", "(Ls/Shared;)V"),
    ("m", "()V"),
    ("m", "()[Ls/Shared;"),
    ("toString", "()Ljava/lang/String;"),
];

/// Classes of several modules and both of the JDK's upper loaders, which anyone may extend.
const JDK_CLASSES: &[&str] = &[
    "java/lang/Number",
    "java/lang/Exception",
    "java/util/AbstractList",
    "java/util/logging/Handler",
    "java/sql/Date",
];
const JDK_INTERFACES: &[&str] = &[
    "java/io/Serializable",
    "java/lang/Runnable",
    "java/util/List",
    "java/sql/Driver",
];

pub struct Plan {
    /// Without their classes.
    pub loaders: Vec<Loader>,
    /// Supertypes come first.
    pub types: Vec<Type>,
    /// The methods to choose from. With only one, long chains of overriding are common.
    signatures: &'static [(&'static str, &'static str)],
}

pub struct Type {
    pub package: String,
    pub name: String,
    pub loader: usize,
    pub major: u16,
    pub access: Access,
    pub is_sealed: bool,
    pub superclass: Supertype,
    pub interfaces: Vec<Supertype>,
    pub methods: Vec<(Access, (&'static str, &'static str))>,
    pub nest_host: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Supertype {
    Jdk(&'static str),
    Planned(usize),
}

impl Plan {
    pub fn new(u: &mut Unstructured<'_>, dialect: Dialect) -> Result<Self> {
        let signatures = *u.choose(&[METHODS, METHODS, &METHODS[..1]])?;
        let mut plan = Self {
            loaders: Vec::new(),
            types: Vec::new(),
            signatures,
        };
        for name in ["app", "web", "plugin", "tool"]
            .into_iter()
            .take(*u.choose(&[1, 1, 2, 2, 3, 4])?)
        {
            let earlier = plan.loaders.len();
            let parent = if earlier > 0 && u.ratio(3, 4)? {
                Some(u.choose_index(earlier)?)
            } else {
                None
            };
            let delegation = *u.choose(&[
                Delegation::ParentFirst,
                Delegation::ChildFirst,
                Delegation::ChildFirst,
            ])?;
            plan.loaders.push(Loader {
                parent,
                delegation,
                ..Loader::new(name, Vec::new())
            });
        }
        let count = u.int_in_range(2..=6)?;
        for position in 0..count {
            // Later types tend to be in later loaders, from which more of the earlier types are visible.
            let loader = if u.ratio(3, 4)? {
                position * plan.loaders.len() / count
            } else {
                u.choose_index(plan.loaders.len())?
            };
            plan.add_type(u, dialect, loader)?;
        }
        Ok(plan)
    }

    fn add_type(
        &mut self,
        u: &mut Unstructured<'_>,
        dialect: Dialect,
        loader: usize,
    ) -> Result<()> {
        let own_package = self.exported_package(loader);
        let package = (*u.choose(&["", "p/", "p/", "q/", &own_package])?).to_owned();
        let major = choose_major(u, dialect)?;
        const INTERFACE: u16 = Access::INTERFACE | Access::ABSTRACT;
        const CLASS: u16 = Access::SUPER;
        let kind = u.choose(&[
            CLASS,
            CLASS,
            CLASS,
            CLASS | Access::ABSTRACT,
            CLASS | Access::FINAL,
            INTERFACE,
            INTERFACE,
            INTERFACE,
        ])?;
        let access = Access(kind | if u.ratio(4, 5)? { Access::PUBLIC } else { 0 });
        let mut new = Type {
            name: format!(
                "{package}{}{}",
                if access.is_interface() { 'I' } else { 'C' },
                self.types.len()
            ),
            package,
            loader,
            major,
            access,
            is_sealed: major >= AttributeKind::PermittedSubclasses.since()
                && !access.is_final()
                && u.ratio(1, 3)?,
            superclass: Supertype::Jdk(OBJECT),
            interfaces: Vec::new(),
            methods: Vec::new(),
            nest_host: None,
        };
        self.choose_supertypes(u, &mut new)?;
        self.choose_methods(u, &mut new)?;
        let has_nests = |other: &Type| other.major >= AttributeKind::NestHost.since();
        let may_host = |host: &Type| {
            has_nests(host) && host.nest_host.is_none() && host.shares_package_with(&new)
        };
        if has_nests(&new) && u.arbitrary()? {
            new.nest_host = self.types.iter().position(may_host);
        }
        self.types.push(new);
        Ok(())
    }

    /// The package that only this loader has, so that others can import it.
    fn exported_package(&self, loader: usize) -> String {
        format!("{}/", self.loaders[loader].name)
    }

    fn choose_supertypes(&mut self, u: &mut Unstructured<'_>, new: &mut Type) -> Result<()> {
        if !new.access.is_interface() && u.ratio(1, 5)? {
            let is_record = new.access.is_final() && new.major >= AttributeKind::Record.since();
            new.superclass = Supertype::Jdk(if is_record {
                "java/lang/Record"
            } else {
                u.choose(JDK_CLASSES)?
            });
        }
        if u.ratio(1, 5)? {
            new.interfaces
                .push(Supertype::Jdk(u.choose(JDK_INTERFACES)?));
        }
        for position in 0..self.types.len() {
            let candidate = &self.types[position];
            let suits = candidate.admits(new)
                && (candidate.access.is_interface() || !new.access.is_interface());
            if suits && u.ratio(2, 3)? && self.make_visible(position, new.loader) {
                if self.types[position].access.is_interface() {
                    new.interfaces.insert(
                        u.int_in_range(0..=new.interfaces.len())?,
                        Supertype::Planned(position),
                    );
                } else {
                    new.superclass = Supertype::Planned(position);
                }
            }
        }
        Ok(())
    }

    /// Whether `loader` finds the type through its parents, or can be made to by an import.
    fn make_visible(&mut self, position: usize, loader: usize) -> bool {
        let Type {
            package,
            loader: home,
            ..
        } = &self.types[position];
        if std::iter::successors(Some(loader), |&loader| self.loaders[loader].parent)
            .any(|loader| loader == *home)
        {
            return true;
        }
        let is_exported = *package == self.exported_package(*home);
        let import = Import {
            package: package.trim_end_matches('/').into(),
            from: *home,
        };
        if is_exported && !self.loaders[loader].imports.contains(&import) {
            self.loaders[loader].imports.push(import);
        }
        is_exported
    }

    fn choose_methods(&self, u: &mut Unstructured<'_>, new: &mut Type) -> Result<()> {
        for _ in 0..u.int_in_range(0..=self.signatures.len().min(3))? {
            let signature = *u.choose(self.signatures)?;
            let is_final = |&(access, other): &(Access, _)| other == signature && access.is_final();
            let is_forbidden = self
                .superclasses(new)
                .any(|class| class.methods.iter().any(is_final));
            if !is_forbidden && new.methods.iter().all(|&(_, other)| other != signature) {
                // HotSpot can crash below a class that hides an inherited method, or narrows one of `Object`.
                let access = new.method_flags(u)?;
                let is_objects = signature.0 == "toString";
                let declares =
                    |class: &Type| class.methods.iter().any(|&(_, other)| other == signature);
                let hides =
                    (access.is_private() || access.is_static()) && self.types.iter().any(declares);
                if !hides && (!is_objects || access.is_public() && !access.is_static()) {
                    new.methods.push((access, signature));
                }
            }
        }
        Ok(())
    }

    /// The planned classes above a type, nearest first.
    pub fn superclasses<'a>(&'a self, class: &'a Type) -> impl Iterator<Item = &'a Type> {
        let above = |class: &&'a Type| match class.superclass {
            Supertype::Planned(position) => Some(&self.types[position]),
            Supertype::Jdk(_) => None,
        };
        std::iter::successors(Some(class), above).skip(1)
    }
}

impl Type {
    fn shares_package_with(&self, other: &Self) -> bool {
        self.loader == other.loader && self.package == other.package
    }

    /// Whether `subtype` may extend or implement this type (JVMS 5.3.5).
    fn admits(&self, subtype: &Self) -> bool {
        let is_near = self.shares_package_with(subtype);
        let can_be_permitted =
            is_near || (self.loader == subtype.loader && subtype.access.is_public());
        !self.access.is_final()
            && (is_near || self.access.is_public())
            && (can_be_permitted || !self.is_sealed)
    }

    fn method_flags(&self, u: &mut Unstructured<'_>) -> Result<Access> {
        const PUBLIC: u16 = Access::PUBLIC;
        Ok(Access(if !self.access.is_interface() {
            let visibility = *u.choose(&[
                PUBLIC,
                PUBLIC,
                PUBLIC,
                Access::PROTECTED,
                0,
                0,
                Access::PRIVATE,
            ])?;
            let kind = *u.choose(&[
                0,
                0,
                0,
                0,
                Access::FINAL,
                Access::STATIC,
                Access::NATIVE,
                Access::ABSTRACT,
            ])?;
            if (visibility, kind) == (Access::PRIVATE, Access::ABSTRACT) {
                visibility
            } else {
                visibility | kind
            }
        } else if self.major >= 52 {
            *u.choose(&[
                PUBLIC,
                PUBLIC,
                PUBLIC | Access::ABSTRACT,
                PUBLIC | Access::ABSTRACT,
                PUBLIC | Access::STATIC,
                Access::PRIVATE,
            ])?
        } else {
            PUBLIC | Access::ABSTRACT
        }))
    }
}
