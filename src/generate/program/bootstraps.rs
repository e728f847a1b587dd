//! Call sites and dynamic constants, whose bootstrap methods fail, re-enter or count their calls (JVMS 5.4.3.6).

use arbitrary::{Result, Unstructured};

use super::action::{STRING, Writer};
use super::world::{FIRST_WITH_HANDLES, FIRST_WITH_NESTS, SHARED, odds};
use crate::bytecode::op;
use crate::classfile::Constant;
use crate::classfile::model::{Item, Operand};

/// `BootstrapKit` behaves as the name of the constant or call site says.
#[rustfmt::skip]
const BEHAVIOURS: &[&str] = &[
    "plain", "plain", "plain", "exception", "error", "linkageError", "errorAtFirst", "reenter", "nothing", "mistyped",
];
const INVOKE_STATIC: u8 = 6;

impl Writer<'_> {
    /// Two instructions that share a constant resolve it once, and two that share a call site link it twice.
    pub(super) fn use_bootstrap(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        if self.class.version.major < FIRST_WITH_HANDLES {
            return self.mention_class(u);
        }
        let is_constant = self.has_dynamic_constants() && u.arbitrary()?;
        let takes_argument = !is_constant && odds(u, 4)?;
        let index = if is_constant {
            self.dynamic_constant(u, 2)?
        } else {
            let parameter = if takes_argument {
                format!("L{};", self.any_class(u)?)
            } else {
                String::new()
            };
            let bootstrap = self.bootstrap(u, "site", "java/lang/invoke/MethodType", 2)?;
            let descriptor = format!("({parameter}){STRING}");
            let name_and_type = self
                .class
                .pool
                .name_and_type(u.choose(BEHAVIOURS)?, descriptor);
            self.class.pool.add(Constant::InvokeDynamic {
                bootstrap,
                name_and_type,
            })
        };
        for _ in 0..u.int_in_range(1..=2)? {
            if takes_argument {
                self.op(op::ACONST_NULL);
            }
            if is_constant {
                self.with_constant(op::LDC, index);
            } else {
                self.code
                    .items
                    .push(Item::with(op::INVOKEDYNAMIC, Operand::Call(index, [0, 0])));
            }
            self.note_value(STRING);
        }
        Ok(())
    }

    /// They came with the same version as nests.
    fn has_dynamic_constants(&self) -> bool {
        self.class.version.major >= FIRST_WITH_NESTS
    }

    fn dynamic_constant(&mut self, u: &mut Unstructured<'_>, depth: u8) -> Result<u16> {
        let bootstrap = self.bootstrap(u, "constant", "java/lang/Class", depth)?;
        let name_and_type = self.class.pool.name_and_type(u.choose(BEHAVIOURS)?, STRING);
        Ok(self.class.pool.add(Constant::Dynamic {
            bootstrap,
            name_and_type,
        }))
    }

    /// A row of `BootstrapMethods`, whose arguments nest at most `depth` deep.
    fn bootstrap(
        &mut self,
        u: &mut Unstructured<'_>,
        method: &str,
        third: &str,
        depth: u8,
    ) -> Result<u16> {
        let mut arguments = Vec::new();
        for _ in 0..u.int_in_range(0..=depth)? {
            let class = self.any_class(u)?;
            arguments.push(match u.int_in_range(0..=4)? {
                0 => self
                    .class
                    .pool
                    .add(Constant::Integer(u.int_in_range(0..=999)?)),
                1 => self
                    .class
                    .pool
                    .method_type(format!("(L{class};)L{SHARED};")),
                2 => self.handle_constant(u)?.0,
                3 if self.has_dynamic_constants() => self.dynamic_constant(u, depth - 1)?,
                _ => self.class.pool.class(class),
            });
        }
        let descriptor = format!(
            "(Ljava/lang/invoke/MethodHandles$Lookup;{STRING}L{third};[Ljava/lang/Object;)Ljava/lang/Object;"
        );
        let reference =
            self.class
                .pool
                .method("classproof/oracle/BootstrapKit", method, descriptor);
        let handle = self.class.pool.add(Constant::MethodHandle {
            kind: INVOKE_STATIC,
            reference,
        });
        Ok(self.class.add_bootstrap(handle, &arguments))
    }
}
