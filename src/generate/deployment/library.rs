//! The libraries. Each has a package of its own, and the same types before it is changed:
//!
//! ```java
//! public interface Listener { void on(); }
//! public class Base { public void describe() {} }
//! public class Failure extends RuntimeException {}
//! public class Other {}
//! public class Api extends Base implements Listener {
//!     public static int value;
//!     public static void call() {}
//!     public void work() {}
//!     public void on() {}
//!     public static void accept(Base base) {}
//!     public static void fire(Listener listener) { listener.on(); }
//! }
//! ```

use super::Jar;
use super::plan::{Change, Home, Library, LibraryId, Plan, Version};
use super::writer::{ClassId, OBJECT, PUBLIC_INTERFACE, PUBLIC_STATIC, Program};
use crate::bytecode::op;
use crate::names::Access;

/// Later than any JDK's.
const FUTURE_MAJOR_VERSION: u16 = 200;

impl LibraryId {
    pub fn class(self, simple_name: &str) -> String {
        format!("lib{}/{simple_name}", self.0)
    }

    pub fn api(self) -> String {
        self.class("Api")
    }

    pub fn base(self) -> String {
        self.class("Base")
    }

    pub fn listener(self) -> String {
        self.class("Listener")
    }
}

impl Library {
    pub(super) fn jar(&self, version: Version) -> Option<Jar> {
        let (change, number) = match version {
            Version::Compiled => (Change::None, 1),
            Version::Deployed => (self.change, 2),
        };
        let removed: &[&str] = match change {
            Change::Absent => return None,
            Change::ClassRemoved => &["Api"],
            Change::SuperclassRemoved => &["Base"],
            Change::AllTypesRemoved => &["Api", "Base", "Failure", "Listener"],
            _ => &[],
        };
        let mut types = Types {
            program: Program::default(),
            id: self.id,
            change,
        };
        let api = types.write();
        if self.has_provider {
            types.program.add_provider(&self.id.listener(), api);
        }
        let file_name = format!("lib{}-{number}.jar", self.id.0);
        let mut jar = types.program.jar(Home::Framework, &file_name);
        jar.classes
            .retain(|(name, _)| !removed.iter().any(|removed| name.ends_with(removed)));
        Some(jar)
    }
}

/// One version of a library, as it is written.
struct Types {
    program: Program,
    id: LibraryId,
    change: Change,
}

impl Types {
    /// Gives `Api`.
    fn write(&mut self) -> ClassId {
        self.add_with_constructor("Other", OBJECT);
        self.add_with_constructor("Failure", "java/lang/RuntimeException");
        self.add_listener();
        let base = self.add_with_constructor("Base", OBJECT);
        self.add_empty(base, Access::PUBLIC, "describe()V");
        let api = self.add_api();
        match self.change {
            Change::MembersRemoved => {}
            Change::MembersMovedUp => self.add_changing_members(base),
            _ => self.add_changing_members(api),
        }
        api
    }

    fn add(&mut self, simple_name: &str, superclass: &str) -> ClassId {
        let name = self.id.class(simple_name);
        self.program.add_class(Home::Framework, &name, superclass)
    }

    fn add_with_constructor(&mut self, simple_name: &str, superclass: &str) -> ClassId {
        let class = self.add(simple_name, superclass);
        self.program.add_constructor(class, superclass, |_| {});
        class
    }

    fn add_empty(&mut self, class: ClassId, access: u16, method: &str) {
        self.program.add_method(class, (access, method), |_| {});
    }

    fn add_listener(&mut self) {
        let listener = self.add("Listener", OBJECT);
        self.program.model(listener).access = PUBLIC_INTERFACE;
        self.program.add_abstract_method(listener, "on()V");
        match self.change {
            Change::ListenerGrew | Change::ListenerGrewUncalled => {
                self.program.add_abstract_method(listener, "off()V");
            }
            Change::ListenerGrewDefault => self.add_empty(listener, Access::PUBLIC, "off()V"),
            _ => {}
        }
    }

    fn add_api(&mut self) -> ClassId {
        let (base, listener) = (self.id.base(), self.id.listener());
        let api = match self.change {
            Change::ClassBecameInterface => self.add("Api", OBJECT),
            Change::ConstructorRemoved => self.add("Api", &base),
            Change::SuperclassUnrelated => self.add_with_constructor("Api", OBJECT),
            _ => self.add_with_constructor("Api", &base),
        };
        let model = self.program.model(api);
        model.add_interface(&listener);
        match self.change {
            Change::ClassBecameInterface => model.access = PUBLIC_INTERFACE,
            Change::ClassNotPublic => model.access &= !Access::PUBLIC,
            Change::ClassAbstract => model.access |= Access::ABSTRACT,
            Change::ClassFinal => model.access |= Access::FINAL,
            Change::ClassFileTooNew => model.version.major = FUTURE_MAJOR_VERSION,
            _ => {}
        }
        self.add_empty(api, Access::PUBLIC, "on()V");
        self.add_empty(api, Access::PUBLIC, "off()V");
        self.add_empty(api, PUBLIC_STATIC, &format!("accept(L{base};)V"));
        let called: &[&str] = match self.change {
            Change::ListenerGrew | Change::ListenerGrewDefault => &["on", "off"],
            _ => &["on"],
        };
        let fire = format!("fire(L{listener};)V");
        self.program
            .add_method(api, (PUBLIC_STATIC, &fire), |code| {
                for method in called {
                    code.op(op::ALOAD_0);
                    code.call_interface(&format!("{listener}.{method}()V"), 0);
                }
            });
        api
    }

    /// `value`, `call` and `work`.
    fn add_changing_members(&mut self, class: ClassId) {
        let (of_class, of_instance) = match self.change {
            Change::MembersPrivate => (Access::PRIVATE | Access::STATIC, Access::PRIVATE),
            Change::StaticFlipped => (Access::PUBLIC, PUBLIC_STATIC),
            _ => (PUBLIC_STATIC, Access::PUBLIC),
        };
        let (field_type, descriptor) = match self.change {
            Change::DescriptorsChanged => ("J", "(I)V"),
            _ => ("I", "()V"),
        };
        let of_field = match self.change {
            Change::ClassBecameInterface => of_class | Access::FINAL,
            _ => of_class,
        };
        let model = self.program.model(class);
        model.add_field(of_field, "value", field_type);
        self.add_empty(class, of_class, &format!("call{descriptor}"));
        self.add_empty(class, of_instance, &format!("work{descriptor}"));
    }
}

/// The name and the text of the POM that Maven would put in the framework's jar.
pub fn framework_pom(plan: &Plan) -> (String, String) {
    let coordinates = |name: &str| {
        format!("<groupId>{name}</groupId><artifactId>{name}</artifactId><version>1</version>")
    };
    let mut pom = format!("<project>{}<dependencies>\n", coordinates("framework"));
    for library in &plan.libraries {
        let library = coordinates(&format!("lib{}", library.id.0));
        pom += &format!("<dependency>{library}<optional>true</optional></dependency>\n");
    }
    pom += "</dependencies></project>\n";
    ("META-INF/maven/framework/framework/pom.xml".to_owned(), pom)
}
