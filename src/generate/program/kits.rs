//! The actions that a life-cycle program leaves to the kits of `javasrc/oracle/kits`: whatever takes more than a
//! few instructions, such as reflection, threads, module layers and loaders that misbehave.

use arbitrary::{Result, Unstructured};

use super::action::{STRING, Writer};
use super::world::odds;
use crate::bytecode::op;

const KIT_METHOD: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;";

#[rustfmt::skip]
const QUESTIONS: &[&str] = &[
    "identity", "supertypes", "methods", "fields", "constructors", "nest", "nestmate", "outer", "inner", "permitted",
    "assignable", "array", "instance", "access", "initialise",
];
#[rustfmt::skip]
const MISBEHAVIOURS: &[&str] = &[
    "not found", "exception", "error", "linkage error", "null", "wrong class", "re-enter", "own copy", "foreign copy",
    "define and throw", "define and answer another",
];
#[rustfmt::skip]
const DEFINITIONS: &[&str] = &["lookup", "hidden", "hidden and initialised", "nestmate", "unnamed", "misnamed", "spare"];
#[rustfmt::skip]
const HOLDERS: &[&str] = &["nothing", "loader", "array", "child", "initiator", "weak lookup", "strong lookup"];

/// What a program is mostly about. One theme at a time lets its actions build on each other.
#[derive(Clone, Copy, PartialEq, Eq, strum::VariantArray)]
pub enum Theme {
    Reflection,
    Handles,
    Loaders,
    Definitions,
    Modules,
    Bootstraps,
    Threads,
}

impl Writer<'_> {
    /// Calls a method of a kit with this class's rights, and notes its answer.
    pub fn call_kit(&mut self, kit: &str, method: &str, class: &str, detail: &str) {
        let lookup = ("lookup", "()Ljava/lang/invoke/MethodHandles$Lookup;");
        self.call(op::INVOKESTATIC, "java/lang/invoke/MethodHandles", lookup);
        self.push_text(&class.replace('/', "."));
        self.push_text(detail);
        let kit = format!("classproof/oracle/{kit}");
        self.call(op::INVOKESTATIC, &kit, (method, KIT_METHOD));
        self.note_value(STRING);
    }

    /// Only a driver starts what runs other types' scripts or waits for a thread, so nothing recurses or deadlocks.
    pub(super) fn themed_action(&mut self, u: &mut Unstructured<'_>, theme: Theme) -> Result<()> {
        let class = self.any_class(u)?;
        let is_driver = self.owner.is_none();
        match theme {
            Theme::Reflection if odds(u, 6)? => return self.reflect_on_member(u),
            Theme::Handles => return self.look_up_member(u),
            Theme::Bootstraps => return self.use_bootstrap(u),
            Theme::Loaders if odds(u, 12)? => {
                self.call_kit("LoaderKit", "misbehave", class, u.choose(MISBEHAVIOURS)?);
            }
            Theme::Loaders => self.call_kit("LoaderKit", "recorded", class, ""),
            // A full collection takes as long as twenty programs.
            Theme::Definitions if is_driver && u.int_in_range(0..=31)? == 31 => {
                self.call_kit("DefinitionKit", "survives", class, u.choose(HOLDERS)?);
            }
            Theme::Definitions if is_driver => {
                self.call_kit("DefinitionKit", "define", class, u.choose(DEFINITIONS)?);
            }
            Theme::Modules if is_driver && odds(u, 8)? => {
                self.call_kit("ModuleKit", "runInLayer", class, &grants(u)?);
            }
            Theme::Threads if is_driver => self.call_kit("ThreadKit", "initialise", class, ""),
            _ => self.call_kit("ReflectionKit", "ask", class, u.choose(QUESTIONS)?),
        }
        Ok(())
    }

    fn reflect_on_member(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let method = *u.choose(&["read", "read", "call", "call", "callOften"])?;
        let target = self.choose_target(u, method == "read")?;
        let (name, descriptor) = target.signature;
        let class = self.name(target.holder);
        self.call_kit(
            "ReflectionKit",
            method,
            class,
            &format!("{name}:{descriptor}"),
        );
        Ok(())
    }

    fn look_up_member(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let is_field = u.arbitrary()?;
        let target = self.choose_target(u, is_field)?;
        let is_static = target.access.is_static() ^ self.is_wrong(u)?;
        let (method, (name, descriptor)) = match (is_field, is_static) {
            _ if odds(u, 2)? => ("findConstructor", ("<init>", "()V")),
            (true, true) => ("findStaticGetter", target.signature),
            (true, false) => ("findGetter", target.signature),
            (false, true) => ("findStatic", target.signature),
            (false, false) => ("findVirtual", target.signature),
        };
        let class = self.name(target.holder);
        self.call_kit("HandleKit", method, class, &format!("{name}:{descriptor}"));
        Ok(())
    }
}

/// What the modules `p` and `q` declare. They cannot both require the other.
fn grants(u: &mut Unstructured<'_>) -> Result<String> {
    let choices: [&[&str]; 4] = [
        &["p-reads", "q-reads", "strangers"],
        &[
            "p-exports",
            "p-exports",
            "p-confides",
            "p-snubs",
            "p-open",
            "p-hides",
        ],
        &[
            "q-exports",
            "q-exports",
            "q-confides",
            "q-snubs",
            "q-open",
            "q-hides",
        ],
        &["one-loader", "one-loader", "many-loaders"],
    ];
    let words = choices.iter().map(|words| u.choose(words).copied());
    Ok(words.collect::<Result<Vec<_>>>()?.join(" "))
}
