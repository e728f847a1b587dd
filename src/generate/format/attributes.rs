//! A legal sample of every attribute.

use arbitrary::{Error, Result};

use super::Draft;
use crate::classfile::AttributeKind::{self, *};
use crate::classfile::model::Value::{self, Byte, FewRows, Index, Number, Rows};
use crate::classfile::model::{Attribute, Body, Item, Label};
use crate::classfile::{Constant, tag};
use crate::names::Access;

/// What can hold attributes.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Class,
    Field,
    Method,
    Code,
    /// A component of a record.
    Component,
}

/// A holder, with its position among the fields, the methods or the class's attributes.
#[derive(Clone, Copy)]
pub struct Site(pub Holder, pub usize);

pub struct Sample {
    /// The name of the mutator that breaks it.
    pub name: &'static str,
    pub kind: AttributeKind,
    pub holders: &'static [Holder],
    values: Values,
}

type Values = fn(&mut Draft<'_, '_>, Site) -> Result<Vec<Value>>;

const CLASS: &[Holder] = &[Holder::Class];
const METHOD: &[Holder] = &[Holder::Method];
const CODE: &[Holder] = &[Holder::Code];
const DECLARATIONS: &[Holder] = &[
    Holder::Class,
    Holder::Field,
    Holder::Method,
    Holder::Component,
];

const fn sample(
    name: &'static str,
    kind: AttributeKind,
    holders: &'static [Holder],
    values: Values,
) -> Sample {
    Sample {
        name,
        kind,
        holders,
        values,
    }
}

pub const SAMPLES: &[Sample] = &[
    sample("code-attribute", Code, METHOD, |_, _| {
        Err(Error::EmptyChoose)
    }),
    sample("stack-map-attribute", StackMapTable, CODE, |_, _| {
        Ok(vec![Number(0)])
    }),
    sample("line-numbers", LineNumberTable, CODE, line_numbers),
    sample("variables", LocalVariableTable, CODE, variables),
    sample(
        "variable-types",
        LocalVariableTypeTable,
        CODE,
        variable_types,
    ),
    sample(
        "constant-value",
        ConstantValue,
        &[Holder::Field],
        constant_value,
    ),
    sample("exceptions", Exceptions, METHOD, classes),
    sample("method-parameters", MethodParameters, METHOD, |draft, _| {
        Ok(vec![FewRows(draft.rows(|draft| {
            Ok(vec![text(draft)?, Number(Access::FINAL)])
        })?)])
    }),
    sample(
        "annotation-default",
        AnnotationDefault,
        METHOD,
        |draft, _| element(draft, 2),
    ),
    sample("synthetic", Synthetic, DECLARATIONS, |_, _| Ok(Vec::new())),
    sample(
        "deprecated",
        Deprecated,
        DECLARATIONS,
        |_, _| Ok(Vec::new()),
    ),
    sample("signature", Signature, DECLARATIONS, one_text),
    sample(
        "visible-annotations",
        RuntimeVisibleAnnotations,
        DECLARATIONS,
        annotations,
    ),
    sample(
        "invisible-annotations",
        RuntimeInvisibleAnnotations,
        DECLARATIONS,
        annotations,
    ),
    sample(
        "visible-parameter-annotations",
        RuntimeVisibleParameterAnnotations,
        METHOD,
        parameter_annotations,
    ),
    sample(
        "invisible-parameter-annotations",
        RuntimeInvisibleParameterAnnotations,
        METHOD,
        parameter_annotations,
    ),
    sample(
        "visible-type-annotations",
        RuntimeVisibleTypeAnnotations,
        DECLARATIONS,
        type_annotations,
    ),
    sample(
        "invisible-type-annotations",
        RuntimeInvisibleTypeAnnotations,
        DECLARATIONS,
        type_annotations,
    ),
    sample("source-file", SourceFile, CLASS, one_text),
    sample(
        "source-debug-extension",
        SourceDebugExtension,
        CLASS,
        |draft, _| Ok(draft.name()?.into_iter().map(Byte).collect()),
    ),
    sample("inner-classes", InnerClasses, CLASS, inner_classes),
    sample("enclosing-method", EnclosingMethod, CLASS, |draft, _| {
        let method = if draft.u.arbitrary()? {
            draft.add_constant_of(tag::NAME_AND_TYPE)?
        } else {
            0
        };
        Ok(vec![class(draft)?, Index(method)])
    }),
    sample(
        "bootstrap-methods",
        BootstrapMethods,
        CLASS,
        bootstrap_methods,
    ),
    sample("nest-host", NestHost, CLASS, |draft, _| {
        Ok(vec![class(draft)?])
    }),
    sample("nest-members", NestMembers, CLASS, classes),
    sample("record", Record, CLASS, |draft, _| {
        Ok(vec![Rows(draft.rows(component)?)])
    }),
    sample("permitted-subclasses", PermittedSubclasses, CLASS, classes),
    // The JVM skips a module's attributes in a class.
    sample("module-main-class", ModuleMainClass, CLASS, |draft, _| {
        Ok(vec![class(draft)?])
    }),
];

impl Draft<'_, '_> {
    /// Adds an attribute, unless that would break a rule.
    pub fn add_fitting_attribute(&mut self) -> Result<()> {
        let sample = self.u.choose(SAMPLES)?;
        let holder = self.pick(sample.holders)?;
        let conflicts = match sample.kind {
            Code | StackMapTable => true,
            NestHost => self.position(Site(holder, 0), NestMembers)?.is_some(),
            NestMembers => self.position(Site(holder, 0), NestHost)?.is_some(),
            PermittedSubclasses => Access(self.class.access).is_final(),
            BootstrapMethods => self.major() < BootstrapMethods.since(),
            _ => false,
        };
        if !conflicts {
            let site = self.site(holder)?;
            self.find_or_add(site, sample)?;
        }
        Ok(())
    }

    /// Chooses a holder of this sort, or makes one.
    pub fn site(&mut self, holder: Holder) -> Result<Site> {
        let position = match holder {
            Holder::Class => 0,
            Holder::Field => self.some_field()?,
            Holder::Method => self.some_method()?,
            Holder::Code => self.some_method_with_code()?,
            Holder::Component => {
                let row = component(self)?;
                self.class.add_row(Record, row);
                self.position(Site(Holder::Class, 0), Record)?
                    .ok_or(Error::EmptyChoose)?
            }
        };
        Ok(Site(holder, position))
    }

    pub fn table(&mut self, Site(holder, position): Site) -> Result<&mut Vec<Attribute>> {
        match holder {
            Holder::Class => Ok(&mut self.class.attributes),
            Holder::Field => Ok(&mut self.class.fields[position].attributes),
            Holder::Method => Ok(&mut self.class.methods[position].attributes),
            Holder::Code => Ok(&mut self.code_of(position)?.attributes),
            Holder::Component => {
                match self.class.attributes[position]
                    .rows_mut()
                    .and_then(|rows| rows.last_mut()?.last_mut())
                {
                    Some(Value::Attributes(attributes)) => Ok(attributes),
                    _ => Err(Error::EmptyChoose),
                }
            }
        }
    }

    fn position(&mut self, site: Site, kind: AttributeKind) -> Result<Option<usize>> {
        let name = self.class.pool.find(Constant::Utf8(kind.name().as_bytes()));
        Ok(self
            .table(site)?
            .iter()
            .position(|attribute| Some(attribute.name) == name))
    }

    /// Gives the attribute's position in the site's table.
    pub fn find_or_add(&mut self, site: Site, sample: &Sample) -> Result<usize> {
        if let Some(position) = self.position(site, sample.kind)? {
            return Ok(position);
        }
        let values = (sample.values)(self, site)?;
        let attribute = Attribute::new(&mut self.class.pool, sample.kind, values);
        let table = self.table(site)?;
        table.push(attribute);
        Ok(table.len() - 1)
    }

    fn rows(
        &mut self,
        mut row: impl FnMut(&mut Self) -> Result<Vec<Value>>,
    ) -> Result<Vec<Vec<Value>>> {
        (0..self.pick(&[1, 2, 0, 1, 3])?)
            .map(|_| row(self))
            .collect()
    }

    /// Labels at the start and at the end of a method's code.
    pub fn extent(&mut self, method: usize) -> Result<(Label, Label)> {
        let code = self.code_of(method)?;
        let start = code.unused_label();
        let end = Label(start.0 + 1);
        code.items.insert(0, Item::Label(start));
        code.items.push(Item::Label(end));
        Ok((start, end))
    }
}

fn text(draft: &mut Draft<'_, '_>) -> Result<Value> {
    draft.add_text(Draft::name).map(Index)
}

fn field_type(draft: &mut Draft<'_, '_>) -> Result<Value> {
    draft.add_text(Draft::field_type).map(Index)
}

fn class(draft: &mut Draft<'_, '_>) -> Result<Value> {
    draft.add_constant_of(tag::CLASS).map(Index)
}

fn one_text(draft: &mut Draft<'_, '_>, _: Site) -> Result<Vec<Value>> {
    Ok(vec![text(draft)?])
}

fn classes(draft: &mut Draft<'_, '_>, _: Site) -> Result<Vec<Value>> {
    Ok(vec![Rows(draft.rows(|draft| Ok(vec![class(draft)?]))?)])
}

fn component(draft: &mut Draft<'_, '_>) -> Result<Vec<Value>> {
    Ok(vec![
        text(draft)?,
        field_type(draft)?,
        Value::Attributes(Vec::new()),
    ])
}

fn line_numbers(draft: &mut Draft<'_, '_>, Site(_, method): Site) -> Result<Vec<Value>> {
    let (start, _) = draft.extent(method)?;
    Ok(vec![Rows(draft.rows(|draft| {
        Ok(vec![Value::Offset(start), Number(draft.u.arbitrary()?)])
    })?)])
}

fn variables(draft: &mut Draft<'_, '_>, Site(_, method): Site) -> Result<Vec<Value>> {
    let (start, end) = draft.extent(method)?;
    let rows = draft.rows(|draft| {
        let (name, descriptor) = (
            draft.add_text(Draft::name)?,
            draft.add_text(Draft::field_type)?,
        );
        let slots = crate::names::descriptor::slots(
            draft.class.pool.view().utf8(descriptor).unwrap_or_default(),
        );
        let code = draft.code_of(method)?;
        let slot = code.max_locals;
        code.max_locals = slot.saturating_add(slots as u16);
        Ok(vec![
            Value::Range(start, end),
            Index(name),
            Index(descriptor),
            Number(slot),
        ])
    })?;
    Ok(vec![Rows(rows)])
}

/// A generic type for each variable.
fn variable_types(draft: &mut Draft<'_, '_>, site: Site) -> Result<Vec<Value>> {
    let table = SAMPLES
        .iter()
        .find(|sample| sample.kind == LocalVariableTable)
        .ok_or(Error::EmptyChoose)?;
    let position = draft.find_or_add(site, table)?;
    match &draft.table(site)?[position].body {
        Body::Values(values) => Ok(values.clone()),
        _ => Err(Error::EmptyChoose),
    }
}

fn constant_value(draft: &mut Draft<'_, '_>, Site(_, field): Site) -> Result<Vec<Value>> {
    let (descriptor, tag) = draft.pick(&[
        ("I", tag::INTEGER),
        ("Z", tag::INTEGER),
        ("J", tag::LONG),
        ("F", tag::FLOAT),
        ("D", tag::DOUBLE),
        ("Ljava/lang/String;", tag::STRING),
    ])?;
    draft.class.fields[field].descriptor = draft.class.pool.utf8(descriptor);
    if draft.u.ratio(7, 8)? {
        draft.class.fields[field].access |= Access::STATIC;
    }
    Ok(vec![Index(draft.add_constant_of(tag)?)])
}

fn element(draft: &mut Draft<'_, '_>, depth: u8) -> Result<Vec<Value>> {
    let tag = draft.pick(&b"IJse[@"[..if depth == 0 { 4 } else { 6 }])?;
    let value = match tag {
        b'I' => vec![Index(draft.add_constant_of(tag::INTEGER)?)],
        b'J' => vec![Index(draft.add_constant_of(tag::LONG)?)],
        b's' => vec![text(draft)?],
        b'e' => vec![field_type(draft)?, text(draft)?],
        b'[' => vec![Rows(draft.rows(|draft| element(draft, depth - 1))?)],
        _ => annotation(draft, depth - 1)?,
    };
    Ok([vec![Byte(tag)], value].concat())
}

fn annotation(draft: &mut Draft<'_, '_>, depth: u8) -> Result<Vec<Value>> {
    // The JVM looks into some annotations of its own while it parses.
    let name = draft.pick(&[
        "Lp/Mark;",
        "Ljava/lang/Deprecated;",
        "Ljdk/internal/vm/annotation/Contended;",
    ])?;
    let pairs = draft.rows(|draft| Ok([vec![text(draft)?], element(draft, depth)?].concat()))?;
    Ok(vec![Index(draft.class.pool.utf8(name)), Rows(pairs)])
}

fn annotations(draft: &mut Draft<'_, '_>, _: Site) -> Result<Vec<Value>> {
    Ok(vec![Rows(draft.rows(|draft| annotation(draft, 1))?)])
}

fn parameter_annotations(draft: &mut Draft<'_, '_>, site: Site) -> Result<Vec<Value>> {
    Ok(vec![FewRows(vec![annotations(draft, site)?])])
}

fn type_annotations(draft: &mut Draft<'_, '_>, _: Site) -> Result<Vec<Value>> {
    const ON_A_FIELD: u8 = 0x13;
    Ok(vec![Rows(draft.rows(|draft| {
        Ok([
            vec![Byte(ON_A_FIELD), FewRows(Vec::new())],
            annotation(draft, 0)?,
        ]
        .concat())
    })?)])
}

fn inner_classes(draft: &mut Draft<'_, '_>, _: Site) -> Result<Vec<Value>> {
    let mut outer = draft.class.this_class;
    let mut name = b"Outer".to_vec();
    let rows = draft.rows(|draft| {
        name.extend(b"$In");
        let inner = draft.class.pool.class(&name);
        let flags = draft.pick(&[
            0,
            Access::PRIVATE | Access::STATIC,
            Access::INTERFACE | Access::ABSTRACT,
        ])?;
        let (holder, simple_name) = if draft.u.ratio(3, 4)? {
            (outer, text(draft)?)
        } else {
            (0, Index(0))
        };
        outer = inner;
        Ok(vec![
            Index(inner),
            Index(holder),
            simple_name,
            Number(flags),
        ])
    })?;
    Ok(vec![Rows(rows)])
}

fn bootstrap_methods(draft: &mut Draft<'_, '_>, _: Site) -> Result<Vec<Value>> {
    let rows = draft.rows(|draft| {
        let arguments = draft.rows(|draft| Ok(vec![Index(draft.add_loadable_constant()?)]))?;
        Ok(vec![
            Index(draft.add_constant_of(tag::METHOD_HANDLE)?),
            Rows(arguments),
        ])
    })?;
    // A dynamic constant among the arguments has started a table of its own, whose rows must keep their numbers.
    let started = draft.position(Site(Holder::Class, 0), BootstrapMethods)?;
    let mut started = started.map(|position| draft.class.attributes.remove(position));
    let earlier = started
        .as_mut()
        .and_then(Attribute::rows_mut)
        .map(std::mem::take)
        .unwrap_or_default();
    Ok(vec![Rows([earlier, rows].concat())])
}
