//! The code of one method, with what its instructions were found to refer to.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::bytecode::flow::{successors, targets};
use crate::bytecode::instruction::{Instruction, instructions};
use crate::check::analysis::summary::{Edge, Summary, Use, names_constant};
use crate::classfile::{ClassFile, Code, Handler};
use crate::link::Member;
use crate::static_host::PredictedError;

pub struct Body<'p> {
    pub summary: &'p Summary,
    pub file: Arc<ClassFile>,
    pub index: usize,
    pub code: Code,
    pub handlers: Vec<Handler>,
    /// Where the edges of each use of a constant are among the method's, by opcode and pool index.
    edges: HashMap<(u8, u16), Range<usize>>,
    failures: HashMap<(u8, u16), &'p PredictedError>,
    /// The offsets of the instructions that make each use.
    uses: HashMap<(u8, u16), smallvec::SmallVec<u16, 4>>,
}

impl<'p> Body<'p> {
    /// `None` for a method without code.
    pub fn new(summary: &'p Summary, file: Arc<ClassFile>, index: usize) -> Option<Self> {
        let code = file.methods.get(index)?.code?;
        let mut edges = HashMap::<_, Range<usize>>::new();
        for (position, edge) in summary.edges_of(index).iter().enumerate() {
            let range = edges.entry((edge.used.opcode, edge.used.constant));
            range.or_insert(position..position).end = position + 1;
        }
        let mut uses = HashMap::<_, smallvec::SmallVec<_, 4>>::new();
        for instruction in instructions(file.slice(code.instructions)) {
            if names_constant(instruction.opcode) {
                let key = (instruction.opcode, instruction.pool_index());
                uses.entry(key).or_default().push(instruction.offset as u16);
            }
        }
        Some(Self {
            summary,
            handlers: file.handlers(&code).collect(),
            file,
            index,
            code,
            edges,
            failures: summary
                .references_of(index)
                .map(|(_, it)| ((it.used().opcode, it.pool_index), &it.thrown))
                .collect(),
            uses,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        self.file.slice(self.code.instructions)
    }

    pub fn member(&self) -> Member<'p> {
        self.summary.class.methods().at(self.index)
    }

    pub fn instruction(&self, offset: usize) -> Option<Instruction<'_>> {
        Instruction::at(self.bytes(), offset)
    }

    pub fn edges_of(&self, instruction: Instruction<'_>) -> &'p [Edge] {
        let key = (instruction.opcode, instruction.pool_index());
        let range = self.edges.get(&key).cloned().unwrap_or_default();
        &self.summary.edges_of(self.index)[range]
    }

    pub fn failure_of(&self, opcode: u8, constant: u16) -> Option<&'p PredictedError> {
        self.failures.get(&(opcode, constant)).copied()
    }

    /// The offsets of all the instructions of a use.
    pub fn offsets_of(&self, used: Use) -> smallvec::SmallVec<u16, 4> {
        let offsets = self.uses.get(&(used.opcode, used.constant));
        offsets
            .cloned()
            .unwrap_or_else(|| smallvec::SmallVec::from([used.offset]))
    }

    /// The rows of the exception table that cover `offset`, with their positions.
    pub fn handlers_at(&self, offset: usize) -> impl Iterator<Item = (usize, Handler)> {
        let rows = self.handlers.iter().copied().enumerate();
        rows.filter(move |(_, row)| (row.start.into()..row.end.into()).contains(&offset))
    }

    /// Whether only an exception leads to `offset`.
    pub fn is_in_handler(&self, offset: usize) -> bool {
        self.reachable(&[0], |_| true).get(offset) == Some(&false)
    }

    /// By offset, whether a jump or a handler leads there.
    pub fn joints(&self) -> Vec<bool> {
        let mut is_joint = vec![false; self.bytes().len()];
        let handlers = self.handlers.iter().map(|row| usize::from(row.target));
        for target in instructions(self.bytes()).flat_map(targets).chain(handlers) {
            if let Some(flag) = is_joint.get_mut(target) {
                *flag = true;
            }
        }
        is_joint
    }

    /// By offset, whether execution can get there from `starts` without an exception, going only where `may_enter`.
    pub fn reachable(&self, starts: &[usize], may_enter: impl Fn(usize) -> bool) -> Vec<bool> {
        self.reachable_by(starts, may_enter, |_, _| true)
    }

    /// As [`Body::reachable`], going from an instruction only to the successors that it `can_go` to.
    pub fn reachable_by(
        &self,
        starts: &[usize],
        may_enter: impl Fn(usize) -> bool,
        can_go: impl Fn(Instruction<'_>, usize) -> bool,
    ) -> Vec<bool> {
        let mut is_reached = vec![false; self.bytes().len()];
        let mut pending = starts.to_vec();
        while let Some(offset) = pending.pop() {
            if let Some(instruction) = self.instruction(offset)
                && !is_reached[offset]
                && may_enter(offset)
            {
                is_reached[offset] = true;
                pending.extend(successors(instruction).filter(|&next| can_go(instruction, next)));
            }
        }
        is_reached
    }

    /// The stretches of instructions whose offsets are `is_chosen`.
    pub fn stretches(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for instruction in instructions(self.bytes()).filter(|it| is_chosen(it.offset)) {
            match stretches.last_mut() {
                Some(last) if last.end == instruction.offset => last.end = instruction.end(),
                _ => stretches.push(instruction.offset..instruction.end()),
            }
        }
        stretches
    }
}
