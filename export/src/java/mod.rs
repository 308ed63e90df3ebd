//! A Java 17 program that runs a model, checked against the model's state machines before it is handed out.

mod check;
mod classes;
mod statements;

pub use check::check;

use crate::text::{Namer, Sort, Words};
use reglue_base::Result;
use reglue_slco::syntax::{Class, Name};
use reglue_slco::{Model, Scope, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

const RUNTIME: &str = include_str!("SlcoRuntime.java");
const KEYWORDS: &str = "abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native \
    new null package permits private protected public record return sealed short static strictfp super switch \
    synchronized this throw throws transient true try var void volatile while yield java";
/// The methods without arguments that every model has.
const METHODS: &str =
    "clone finalize getClass hashCode notify notifyAll toString wait runModel stopModel";
/// The names that generated code uses where a field of the same name would hide them.
const LOCALS: &str = "message objectName Type";

/// A source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its name, which Java prescribes.
    pub name: String,
    /// Its content.
    pub text: String,
}

/// The model's class, and then the runtime that it extends.
pub fn generate(model: &Model) -> Result<[File; 2]> {
    let java = Java::new(model);
    let text = java.model_class()?;
    check::against(&java, &text)?;
    let runtime = File { name: "SlcoRuntime.java".into(), text: RUNTIME.into() };
    Ok([File { name: format!("{}.java", java.name), text }, runtime])
}

/// A model with the Java names of its parts.
struct Java<'a> {
    words: Words<'a>,
    name: String,
    actions: FxHashMap<&'a Name, String>,
    /// The field of each object.
    objects: Vec<String>,
    /// The classes that have objects.
    classes: Vec<JavaClass<'a>>,
    /// The position in `classes` of each object's class.
    class_of: Vec<usize>,
}

struct JavaClass<'a> {
    syntax: &'a Class,
    name: String,
    /// Its first object, whose variables stand for those of all.
    object: usize,
    /// The name of each machine, and its instance in that object.
    machines: Vec<(String, usize)>,
    ports: FxHashMap<&'a Name, String>,
    /// The lock of each variable that one machine writes and another uses.
    locks: FxHashMap<&'a Name, String>,
    /// The variables that some object gives an initial value of its own.
    given: FxHashSet<&'a Name>,
}

impl<'a> Java<'a> {
    fn new(model: &'a Model) -> Self {
        let tree = model.syntax();
        let mut types = Namer::new(&format!("{KEYWORDS} Object {}", names_in_runtime()));
        let mut methods = Namer::new(&format!("{KEYWORDS} {METHODS}"));
        let mut words = Words::new(model, Namer::new(KEYWORDS), []);
        let strings = words.lists[0].join(" ");
        let mut fields = Namer::new(&format!("{KEYWORDS} {LOCALS} {strings}"));
        let name = types.fresh(&tree.name.text);
        let mut actions = FxHashMap::default();
        for action in &tree.actions {
            actions.entry(action).or_insert_with(|| methods.fresh(&action.text));
        }
        let by_name: FxHashMap<&Name, &Class> =
            tree.classes.iter().map(|class| (&class.name, class)).collect();
        let (mut classes, mut positions, mut instances) = (Vec::new(), FxHashMap::default(), 0);
        let (mut class_of, mut class_names) = (Vec::new(), FxHashMap::default());
        for object in &tree.objects {
            class_names.entry(&object.class).or_insert_with(|| types.fresh(&object.class.text));
        }
        for (object, declared) in tree.objects.iter().enumerate() {
            let class = by_name[&declared.class];
            class_of.push(*positions.entry(&class.name).or_insert_with(|| {
                classes.push(JavaClass::new(
                    class,
                    object,
                    instances,
                    &mut words,
                    (class_names[&class.name].clone(), &mut types),
                    fields.inner(),
                ));
                classes.len() - 1
            }));
            classes[class_of[object]].given.extend(declared.initials.iter().map(|(name, _)| name));
            instances += class.machines.len();
        }
        let objects = tree.objects.iter().map(|object| fields.fresh(&object.name.text)).collect();
        Java { words, name, actions, objects, classes, class_of }
    }

    fn field(&self, slot: Slot) -> (&str, Sort) {
        match slot {
            Slot::Scalar(variable) => {
                (&self.words.variables[variable.index()], self.words.sort_of(variable))
            }
            Slot::Array(array) => {
                (&self.words.arrays[array.index()], self.words.sort_of_array(array))
            }
        }
    }
}

impl<'a> JavaClass<'a> {
    /// Also gives the variables of `object` the short names of fields.
    fn new(
        syntax: &'a Class,
        object: usize,
        first_instance: usize,
        words: &mut Words,
        (name, types): (String, &mut Namer),
        mut fields: Namer,
    ) -> Self {
        let layout = words.model.layout();
        let mut shorten = |fields: &mut Namer, slots: &reglue_slco::Slots, name: &Name| match slots
            [&name.text]
            .0
        {
            Slot::Scalar(variable) => words.variables[variable.index()] = fields.fresh(&name.text),
            Slot::Array(array) => words.arrays[array.index()] = fields.fresh(&name.text),
        };
        syntax
            .variables
            .iter()
            .for_each(|each| shorten(&mut fields, &layout.shared[object], &each.name));
        let ports = syntax.ports.iter().map(|port| (port, fields.fresh(&port.text))).collect();
        let shared = really_shared(syntax);
        let locked =
            syntax.variables.iter().map(|each| &each.name).filter(|name| shared.contains(name));
        let locks = locked.map(|name| (name, fields.fresh(&format!("{name}Lock")))).collect();
        let (mut nested, mut machines) = (types.inner(), Vec::new());
        for (machine, instance) in syntax.machines.iter().zip(first_instance..) {
            let mut own = fields.inner();
            machine
                .variables
                .iter()
                .for_each(|each| shorten(&mut own, &layout.instances[instance].own, &each.name));
            machines.push((nested.fresh(&machine.name.text), instance));
        }
        JavaClass { syntax, name, object, machines, ports, locks, given: FxHashSet::default() }
    }
}

fn really_shared(class: &Class) -> FxHashSet<&Name> {
    let (mut first_user, mut several, mut written) =
        (FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
    for (number, (machine, scope)) in Scope::of_machines(class).enumerate() {
        for access in
            machine.statements().flat_map(|each| scope.accesses(each)).filter(|access| !access.own)
        {
            several.extend(
                (*first_user.entry(access.name).or_insert(number) != number).then_some(access.name),
            );
            written.extend(access.written.then_some(access.name));
        }
    }
    &several & &written
}

/// The capitalised words of the runtime's code: a class of the model must not hide a type that it uses.
fn names_in_runtime() -> String {
    let code = RUNTIME.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()));
    words.filter(|word| word.starts_with(char::is_uppercase)).collect::<Vec<_>>().join(" ")
}

/// A Java string literal, in ASCII.
fn quoted(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", byte as char),
        Ok(byte @ b' '..=b'~') => (byte as char).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(escape).collect::<String>())
}
