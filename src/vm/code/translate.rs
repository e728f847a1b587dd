//! Translating a verified method block by block, and joining the blocks up.

use std::cell::Cell;
use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::operands::{Emitter, Holds, Place};
use super::{Case, Code, Kind, Op, Untranslatable, liveness};
use crate::bytecode::flow;
use crate::bytecode::instruction::{Instruction, instructions};
use crate::bytecode::op::{self, Operands};
use crate::classfile::{self, ClassFile};
use crate::vm::Method;

#[derive(Clone, Copy, Default)]
struct Block {
    /// Known once the block is reached.
    entry: Option<State>,
    first_op: Option<u32>,
}

/// An index into [`Translator::states`], from 1. Most blocks have 0: an empty stack, and no return addresses.
type State = u32;

type Starts = SmallVec<u16, 16>;

/// The locals that hold return addresses, each with its subroutine.
type Returns = Vec<(u16, u16)>;

#[derive(Default)]
struct Subroutine {
    return_points: Vec<u16>,
    exit: Option<State>,
}

pub struct Translator<'a> {
    pub method: Method,
    pub file: &'a ClassFile,
    pub out: Emitter,
    pub enters_monitors: bool,
    /// With subroutines, what a local holds can depend on the caller. References then get registers of their own,
    /// from here on, so that the collector need not know.
    reference_base: u16,
    code: &'a classfile::Code,
    /// Sorted.
    starts: Starts,
    blocks: SmallVec<Block, 16>,
    states: Vec<(SmallVec<Holds, 4>, Returns)>,
    pending: SmallVec<u16, 16>,
    returns: Returns,
    subroutines: BTreeMap<u16, Subroutine>,
    /// Operations and the offsets that they go to.
    branches: Vec<(usize, u16)>,
    switches: Vec<(usize, Box<[Case]>)>,
}

/// What a first look at a method shows.
struct Survey {
    /// Of the blocks, sorted.
    starts: Starts,
    /// How many are really used.
    locals: usize,
    has_subroutines: bool,
    enters_monitors: bool,
}

fn survey(method: Method, code: &classfile::Code) -> Survey {
    let file = &method.klass.file;
    let mut starts = Starts::new();
    starts.push(0);
    file.handlers(code)
        .for_each(|handler| starts.push(handler.target));
    let (mut locals, mut has_subroutines, mut enters_monitors) =
        (method.argument_slots, false, false);
    for instruction in instructions(file.slice(code.instructions)) {
        match op::operands(instruction.opcode) {
            Some(Operands::TableSwitch | Operands::LookupSwitch) => {
                starts.extend(flow::targets(instruction).map(|target| target as u16));
            }
            Some(Operands::Branch | Operands::WideBranch) => {
                starts.push(instruction.target() as u16);
                if matches!(instruction.opcode, op::JSR | op::JSR_W) {
                    has_subroutines = true;
                    starts.push(instruction.end() as u16);
                }
            }
            Some(Operands::Local | Operands::Increment) => {
                locals = locals.max(usize::from(instruction.local()) + 2)
            }
            _ => enters_monitors |= instruction.opcode == op::MONITORENTER,
        }
    }
    starts.sort_unstable();
    starts.dedup();
    // The instructions with an implied operand reach local 3, and its second half.
    let locals = locals
        .max(5)
        .min(usize::from(code.max_locals))
        .max(method.argument_slots);
    Survey {
        starts,
        locals,
        has_subroutines,
        enters_monitors,
    }
}

/// Translates `method`. With `probe`, also gives the registers that hold references at that operation.
pub fn translate(method: Method, probe: Option<usize>) -> Result<(Code, Vec<u16>), Untranslatable> {
    let code = &method.definition().code.unwrap_or_default();
    let file = &*method.klass.file;
    let Survey {
        starts,
        locals,
        has_subroutines,
        enters_monitors,
    } = survey(method, code);
    let stack_base = if has_subroutines { 2 * locals } else { locals };
    let mut translator = Translator {
        method,
        file,
        out: Emitter::new(stack_base, probe, code.instructions.length as usize / 2 + 2),
        enters_monitors,
        reference_base: (stack_base - locals) as u16,
        code,
        blocks: std::iter::repeat_n(Block::default(), starts.len()).collect(),
        states: Vec::new(),
        pending: SmallVec::new(),
        branches: Vec::with_capacity(starts.len() - 1),
        starts,
        returns: Returns::new(),
        subroutines: BTreeMap::new(),
        switches: Vec::new(),
    };
    if stack_base > usize::from(u16::MAX) {
        return Err(Untranslatable::TooLarge);
    }
    translator.prologue();
    translator.reach(0);
    while let Some(block) = translator.pending.pop() {
        translator.translate_from(block.into());
    }
    let mut references = std::mem::take(&mut translator.out.probed);
    if let Some(&offset) = probe.and_then(|index| translator.out.offsets.get(index)) {
        match has_subroutines {
            true => references.extend((locals..stack_base).map(|register| register as u16)),
            false => references.extend(liveness::reference_locals(method, code, locals, offset)),
        }
    }
    Ok((translator.finish()?, references))
}

impl Translator<'_> {
    fn prologue(&mut self) {
        for local in 0..self.reference_base {
            let is_argument = self
                .method
                .reference_arguments()
                .any(|slot| slot == usize::from(local));
            let kind = if is_argument { Kind::Move } else { Kind::Const };
            self.out.emit(Op {
                a: self.reference_base + local,
                b: local,
                ..Op::new(kind)
            });
        }
        if self.method.is_object_constructor() {
            self.out.emit(Op::new(Kind::Constructed));
        }
        if self.method.holds_monitor() {
            self.out.emit(Op::new(Kind::Lock));
        }
    }

    /// The register of a local variable while it holds this kind of value.
    pub fn local(&self, index: u16, holds: Holds) -> u16 {
        if holds == Holds::Reference {
            index.wrapping_add(self.reference_base)
        } else {
            index
        }
    }

    fn block_index(&self, offset: u16) -> Option<usize> {
        self.starts.binary_search(&offset).ok()
    }

    /// Notes that the block at `offset` is entered with the current stack.
    fn reach(&mut self, offset: u16) {
        self.reach_with(offset, Self::current_state);
    }

    fn current_state(&mut self) -> State {
        if self.out.shape().next().is_none() && self.returns.is_empty() {
            return 0;
        }
        self.state_with(self.out.shape().collect())
    }

    fn state_with(&mut self, stack: SmallVec<Holds, 4>) -> State {
        self.states.push((stack, self.returns.clone()));
        self.states.len() as State
    }

    fn reach_with(&mut self, offset: u16, state: impl FnOnce(&mut Self) -> State) {
        if let Some(index) = self
            .block_index(offset)
            .filter(|&index| self.blocks[index].entry.is_none())
        {
            self.blocks[index].entry = Some(state(self));
            self.pending.push(index as u16);
        }
    }

    /// Translates a block, and those that it falls into.
    fn translate_from(&mut self, mut block: usize) {
        while self.blocks[block].first_op.is_none() {
            self.blocks[block].first_op = Some(self.out.ops.len() as u32);
            let state = self.blocks[block]
                .entry
                .and_then(|state| self.states.get(state.checked_sub(1)? as usize));
            self.out.begin_block(state.map_or(&[], |(stack, _)| stack));
            self.returns.clear();
            self.returns
                .extend(state.iter().flat_map(|(_, returns)| returns));
            let Some(next) = self.translate_block(block) else {
                return;
            };
            self.out.begin_instruction(next);
            block += 1;
            if self.blocks[block].first_op.is_some() {
                return self.branch(Op::new(Kind::Goto), next.into());
            }
            self.out.settle_all();
            self.reach(next);
        }
    }

    /// Gives the offset of the next block, if this one falls into it.
    fn translate_block(&mut self, block: usize) -> Option<u16> {
        let bytecode = self.file.slice(self.code.instructions);
        let (start, next) = (self.starts[block], self.starts.get(block + 1).copied());
        let mut offset = usize::from(start);
        let falls_through = loop {
            self.out.begin_instruction(offset as u16);
            let Some(instruction) = Instruction::at(bytecode, offset) else {
                // Only code that was spared verification goes where no instruction is.
                self.out.settle_all();
                self.out.emit(Op::new(Kind::Stray));
                break false;
            };
            offset = instruction.end();
            self.translate_instruction(instruction);
            if !flow::falls_through(instruction.opcode) {
                break false;
            }
            if next.map(usize::from) == Some(offset) {
                break true;
            }
        };
        for handler in self
            .file
            .handlers(self.code)
            .filter(|handler| usize::from(handler.start) < offset && start < handler.end)
        {
            self.reach_with(handler.target, |translator| {
                translator.state_with([Holds::Reference][..].into())
            });
        }
        if falls_through { next } else { None }
    }

    pub fn branch(&mut self, op: Op, target: i64) {
        self.out.settle_all();
        self.branches.push((self.out.ops.len(), target as u16));
        self.out.emit(op);
        self.reach(target as u16);
    }

    pub fn switch(&mut self, instruction: Instruction<'_>) {
        let b = self.out.pop_register();
        self.out.settle_all();
        let arms = instruction.cases().chain([(0, instruction.target())]);
        let cases: Box<[Case]> = arms
            .map(|(key, target)| Case {
                key,
                distance: target as i32,
            })
            .collect();
        cases
            .iter()
            .for_each(|case| self.reach(case.distance as u16));
        let kind = if instruction.opcode == op::TABLESWITCH {
            Kind::TableSwitch
        } else {
            Kind::LookupSwitch
        };
        let c = (cases.len() - 1) as u16;
        self.switches.push((self.out.ops.len(), cases));
        self.out.emit(Op {
            b,
            c,
            ..Op::new(kind)
        });
    }

    pub fn jump_to_subroutine(&mut self, instruction: Instruction<'_>) {
        let (start, return_point) = (instruction.target() as u16, instruction.end() as u16);
        self.out.push(
            Holds::ReturnAddress(start),
            Place::Constant(return_point.into()),
        );
        self.branch(Op::new(Kind::Goto), start.into());
        self.subroutines
            .entry(start)
            .or_default()
            .return_points
            .push(return_point);
        self.reach_return_points(start);
    }

    pub fn note_store(&mut self, local: u16, holds: Holds) {
        if let Holds::ReturnAddress(subroutine) = holds {
            self.returns.retain(|entry| entry.0 != local);
            self.returns.push((local, subroutine));
        }
    }

    pub fn return_from_subroutine(&mut self, local: u16) {
        self.out.settle_all();
        self.out.emit(Op {
            b: local,
            ..Op::new(Kind::Ret)
        });
        if let Some(&(_, start)) = self.returns.iter().find(|entry| entry.0 == local) {
            self.subroutines.entry(start).or_default().exit = Some(self.current_state());
            self.reach_return_points(start);
        }
    }

    fn reach_return_points(&mut self, start: u16) {
        let subroutine = self.subroutines.entry(start).or_default();
        let Some(exit) = subroutine.exit else { return };
        for return_point in std::mem::take(&mut subroutine.return_points) {
            self.reach_with(return_point, |_| exit);
        }
    }

    fn finish(mut self) -> Result<Code, Untranslatable> {
        // One more for an appendix, or for the result of a call that has no arguments.
        let registers = self.out.registers + 1;
        if registers > usize::from(u16::MAX) {
            return Err(Untranslatable::TooLarge);
        }
        let (mut ops, mut switches) = (
            std::mem::take(&mut self.out.ops),
            std::mem::take(&mut self.switches),
        );
        let distance = |from: usize, target: u16| {
            let to = self
                .block_index(target)
                .and_then(|block| self.blocks[block].first_op)
                .ok_or(Untranslatable::StrayJump)?;
            Ok((to as i32 - from as i32) * size_of::<Op>() as i32)
        };
        for &(index, target) in &self.branches {
            let distance = distance(index, target)?;
            ops[index].x = u64::from(distance as u32) << 32 | u64::from(ops[index].x as u32);
            // A jump to a return may as well be that return.
            if ops[index].kind == Kind::Goto
                && let Some(&landing) =
                    ops.get(index.wrapping_add_signed(distance as isize / size_of::<Op>() as isize))
                && landing.kind == Kind::Return
            {
                ops[index] = landing;
            }
        }
        for (index, cases) in &mut switches {
            for case in cases.iter_mut() {
                case.distance = distance(*index, case.distance as u16)?;
            }
            ops[*index].x = cases.as_ptr().expose_provenance() as u64;
        }
        (1..ops.len())
            .for_each(|next| ops[next - 1].kind = ops[next - 1].kind.followed_by(ops[next].kind));
        // Only handlers and subroutines look blocks up.
        let is_needed = self.code.handlers.length != 0 || self.reference_base != 0;
        let blocks = self
            .starts
            .iter()
            .zip(&self.blocks)
            .take_while(|_| is_needed);
        let blocks = blocks.filter_map(|(&start, block)| Some((start, block.first_op?)));
        let code = Code {
            ops: ops.into_iter().map(Cell::new).collect(),
            blocks: blocks.collect(),
            offsets: self.out.offsets,
            _switches: switches.into_iter().map(|(_, cases)| cases).collect(),
            stack_base: self.out.stack_base,
            registers,
            references: Default::default(),
        };
        Ok(code)
    }
}
