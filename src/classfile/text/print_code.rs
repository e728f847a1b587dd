//! Printing a method's code.

use super::print::Printer;
use super::words;
use crate::bytecode::op;
use crate::classfile::model::shape::Place;
use crate::classfile::model::{
    Attribute, Body, Code, Frame, Handler, Item, Label, Op, Operand, Switch, Type,
};
use crate::classfile::tag;

impl Printer<'_> {
    pub(super) fn code(&mut self, code: &Code) {
        self.word(format_args!(
            "stack {} locals {}",
            code.max_stack, code.max_locals
        ));
        // The assembler adds a `StackMapTable` at the end wherever there are frames.
        let has_frames = code.items.iter().any(|item| matches!(item, Item::Frame(_)));
        let attributes = match code.attributes.as_slice() {
            [
                others @ ..,
                Attribute {
                    name,
                    body: Body::Frames,
                },
            ] if has_frames && self.findable.contains(name) => others,
            all => all,
        };
        self.block(|printer| {
            code.items.iter().for_each(|item| printer.item(item));
            code.handlers
                .iter()
                .for_each(|handler| printer.handler(handler));
            printer.attribute_lines(attributes, Place::Code);
        });
    }

    pub(super) fn label(&mut self, Label(number): Label) {
        self.word(format_args!("L{number}"));
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Label(Label(number)) => self.outdented_line(2, format_args!("L{number}:")),
            Item::Astray(Label(number), distance) => {
                self.outdented_line(2, format_args!("L{number}: {distance:+}"))
            }
            Item::Frame(frame) => self.frame(frame),
            Item::Op(op) => self.op(op),
            Item::Bytes(bytes) => {
                self.line("bytes");
                self.bytes(bytes);
            }
        }
    }

    fn op(
        &mut self,
        &Op {
            opcode,
            ref operand,
            wide,
        }: &Op,
    ) {
        self.line(if wide { "wide" } else { "" });
        self.word(op::mnemonic(opcode).unwrap_or_default());
        match *operand {
            Operand::None => {}
            Operand::Number(number) => match words::word_for(words::ARRAY_TYPES, number as u8) {
                Some(word) if opcode == op::NEWARRAY => self.word(word),
                _ => self.word(number),
            },
            Operand::Local(local) => self.word(local),
            Operand::Increment(local, amount) => self.word(format_args!("{local} {amount}")),
            Operand::Constant(index) => self.constant(index, words::operand_tag(opcode)),
            Operand::Call(index, tail @ [first, second]) => {
                self.constant(index, words::operand_tag(opcode));
                if tail != words::call_tail(opcode, self.pool, index) {
                    self.word(format_args!("{first} {second}"));
                }
            }
            Operand::Array(index, dimensions) => {
                self.constant(index, tag::CLASS);
                self.word(dimensions);
            }
            Operand::Branch(label) => self.label(label),
            Operand::Switch(ref switch) => self.switch(switch),
        }
    }

    fn switch(&mut self, switch: &Switch) {
        if switch.padding != [0; 3] {
            self.word("padding");
            self.bytes(&switch.padding);
        }
        let cases = switch
            .cases
            .iter()
            .map(|&(key, label)| (key.to_string(), label));
        let cases: Vec<_> = cases
            .chain([("default".to_owned(), switch.default)])
            .collect();
        self.list(&cases, ",", |printer, (key, label)| {
            printer.word(format_args!("{key}:"));
            printer.label(*label);
        });
    }

    fn handler(
        &mut self,
        &Handler {
            start,
            end,
            target,
            catch_type,
        }: &Handler,
    ) {
        self.line("catch");
        if catch_type == 0 {
            self.word("any")
        } else {
            self.constant(catch_type, tag::CLASS)
        }
        for (word, label) in [("from", start), ("to", end), ("using", target)] {
            self.word(word);
            self.label(label);
        }
    }

    fn frame(&mut self, frame: &Frame) {
        self.line("frame");
        match frame {
            Frame::Same => self.word("same"),
            Frame::SameLocals(value) => self.types("same stack", &[*value]),
            Frame::Chop(count) => self.word(format_args!("chop {count}")),
            Frame::Append(locals) => self.types("append", locals),
            Frame::Full { locals, stack } => {
                self.types("locals", locals);
                if !stack.is_empty() {
                    self.types("stack", stack);
                }
            }
        }
    }

    fn types(&mut self, heading: &str, types: &[Type]) {
        self.word(heading);
        for &value in types {
            match value {
                Type::Object(index) => self.constant(index, tag::CLASS),
                Type::Uninitialized(label) => {
                    self.word("uninitialized");
                    self.label(label);
                }
                plain => self.word(words::word_for(words::FRAME_TYPES, plain).unwrap_or_default()),
            }
        }
    }
}
