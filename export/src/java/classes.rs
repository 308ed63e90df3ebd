//! The model's Java class, with an inner class for each of its classes and machines.

use super::{Java, JavaClass, quoted};
use crate::text::{Notation, Sort, comment, put};
use reglue_base::Result;
use reglue_slco::syntax::{ChannelKind, End, Machine, Name, Variable};
use reglue_slco::{Scope, Slot, Slots};
use rustc_hash::{FxHashMap, FxHashSet};

/// A Java method holds 64 KiB of code.
const STEPS_IN_ONE_METHOD: usize = 200;
const MOST_LISTED: usize = 2048;
const LINE: usize = 100;

fn indented(text: &str) -> String {
    text.lines()
        .map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") })
        .collect()
}

fn block(heading: &str, content: &str) -> String {
    format!("{heading} {{\n{}}}\n", indented(content.trim_matches('\n')))
}

impl Java<'_> {
    pub(super) fn model_class(&self) -> Result<String> {
        let (model, name) = (self.words.model, &self.name);
        let (tree, mut body) = (model.syntax(), String::new());
        self.words.lists[0]
            .iter()
            .enumerate()
            .for_each(|(at, text)| put!(body, "static final int {text} = {at};"));
        for ((object, field), &class) in tree.objects.iter().zip(&self.objects).zip(&self.class_of)
        {
            let class = &self.classes[class].name;
            put!(body, "final {class} {field} = new {class}({});", quoted(&object.name.text));
        }
        put!(body, "\n{}", block(&format!("public {name}()"), &self.constructor()?));
        let main = "public static void main(String[] arguments) throws InterruptedException";
        body += &block(main, &format!("new {name}().runCommand(arguments);"));
        let mut declared = FxHashSet::default();
        for action in tree.actions.iter().filter(|&action| declared.insert(action)) {
            put!(
                body,
                "\n/** The action {}. It runs on its machine's thread. */",
                comment(&action.text)
            );
            put!(body, "protected void {}() {{}}", self.actions[action]);
        }
        for class in &self.classes {
            body += &format!("\n{}", self.class(class)?);
        }
        let about = format!(
            "/** The SLCO model {}. Extend it to give its actions an effect. */",
            comment(&tree.name.text)
        );
        Ok(block(&format!("{about}\npublic class {name} extends SlcoRuntime"), &body))
    }

    fn constructor(&self) -> Result<String> {
        let (tree, layout) = (self.words.model.syntax(), self.words.model.layout());
        let strings: Vec<String> = layout
            .strings
            .iter()
            .take(self.words.lists[0].len())
            .map(|text| quoted(text))
            .collect();
        let mut text = format!("super({});\n", strings.join(", "));
        for (object, (field, &position)) in self.objects.iter().zip(&self.class_of).enumerate() {
            let class = &self.classes[position];
            for variable in
                class.syntax.variables.iter().filter(|each| class.given.contains(&each.name))
            {
                let (name, _) = self.field(layout.shared[class.object][&variable.name.text].0);
                put!(text, "{field}.{name} = {};", self.initial(variable, &layout.shared[object])?);
            }
        }
        let objects: FxHashMap<&Name, usize> =
            tree.objects.iter().map(|object| &object.name).zip(0..).collect();
        let port = |end: &End| {
            let object = objects[&end.object];
            format!(
                "{}.{}",
                self.objects[object], self.classes[self.class_of[object]].ports[&end.port]
            )
        };
        for channel in &tree.channels {
            let (capacity, lossy) = match channel.kind {
                ChannelKind::Synchronous => (0, false),
                ChannelKind::Buffered { capacity, lossy } => (capacity, lossy),
            };
            let types: String = channel
                .types
                .iter()
                .map(|ty| format!(", Type.{}", ty.to_string().to_uppercase()))
                .collect();
            let new =
                format!("new Channel({}, {capacity}, {lossy}{types})", quoted(&channel.name.text));
            put!(text, "// {}", comment(&channel.to_string()));
            for (from, to) in [(&channel.from, &channel.to), (&channel.to, &channel.from)]
                .into_iter()
                .take(1 + usize::from(channel.two_way))
            {
                put!(text, "connect({new}, {}, {});", port(from), port(to));
            }
        }
        Ok(text)
    }

    fn initial(&self, variable: &Variable, slots: &Slots) -> Result<String> {
        let slot = slots[&variable.name.text].0;
        let (_, sort) = self.field(slot);
        let value = |value: i32| self.code(&value.into(), sort).to_string();
        let values = match slot {
            Slot::Scalar(only) => {
                return Ok(value(self.words.program().variables[only.index()].initial));
            }
            Slot::Array(array) => self.words.initial_values(array),
        };
        if values.iter().all(|&each| each == 0) {
            return Ok(format!("new {}[{}]", type_name(sort), values.len()));
        }
        if values.len() > MOST_LISTED {
            let message =
                format!("Java cannot express more than {MOST_LISTED} initial values for one array");
            return Err(variable.name.at.error(message).into());
        }
        Ok(format!(
            "new {}[] {{{}}}",
            type_name(sort),
            values.into_iter().map(value).collect::<Vec<_>>().join(", ")
        ))
    }

    fn fields(
        &self,
        variables: &[Variable],
        slots: &Slots,
        given_later: &FxHashSet<&Name>,
    ) -> Result<String> {
        let mut text = String::new();
        for variable in variables {
            let (name, sort) = self.field(slots[&variable.name.text].0);
            let brackets = if variable.length.is_some() { "[]" } else { "" };
            text += &format!("{}{brackets} {name}", type_name(sort));
            if !given_later.contains(&variable.name) {
                text += &format!(" = {}", self.initial(variable, slots)?);
            }
            text += ";\n";
        }
        Ok(text)
    }

    fn class(&self, class: &JavaClass) -> Result<String> {
        let (syntax, slots) = (class.syntax, &self.words.model.layout().shared[class.object]);
        let mut body = self.fields(&syntax.variables, slots, &class.given)?;
        let locks = syntax.variables.iter().filter_map(|variable| class.locks.get(&variable.name));
        locks.for_each(|lock| put!(body, "final Lock {lock} = new Lock();"));
        syntax
            .ports
            .iter()
            .for_each(|port| put!(body, "final Port {} = new Port();", class.ports[port]));
        let starts: String =
            class.machines.iter().map(|(name, _)| format!("new {name}(objectName);\n")).collect();
        body += &format!("\n{}", block(&format!("{}(String objectName)", class.name), &starts));
        for ((machine, scope), (name, instance)) in Scope::of_machines(syntax).zip(&class.machines)
        {
            let heading = format!("final class {name} extends Machine");
            body += &format!(
                "\n{}",
                block(&heading, &self.machine(class, (machine, &scope), name, *instance)?)
            );
        }
        Ok(block(&format!("final class {}", class.name), &body))
    }

    fn machine(
        &self,
        class: &JavaClass,
        (machine, scope): (&Machine, &Scope),
        name: &str,
        instance: usize,
    ) -> Result<String> {
        let laid_out = &self.words.model.layout().instances[instance];
        let mut unnamed = laid_out.states.iter().skip(machine.control_states().len());
        let mut steps = Vec::new();
        for transition in &machine.transitions {
            let (mut source, count) =
                (&*transition.source.text, transition.statements.len().max(1));
            for position in 0..count {
                let inner = if position + 1 < count { unnamed.next() } else { None };
                let (target, statement) =
                    (inner.unwrap_or(&transition.target.text), transition.statements.get(position));
                let priority = if position == 0 { transition.priority } else { 0 };
                let calls = self.calls(class, (instance, scope), statement, priority)?;
                let start = format!(
                    "step({}, {})",
                    quoted(std::mem::replace(&mut source, target)),
                    quoted(target)
                );
                let before = if start.len() + calls.concat().len() > LINE { "\n    " } else { "" };
                let about = statement
                    .map(|each| format!("// {}\n", comment(&each.to_string())))
                    .unwrap_or_default();
                steps.push(format!(
                    "{about}{start}{};\n",
                    calls.iter().map(|call| format!("{before}{call}")).collect::<String>()
                ));
            }
        }
        let states: Vec<String> = std::iter::once(&machine.initial)
            .chain(&machine.finals)
            .map(|state| quoted(&state.text))
            .collect();
        let mut constructor = format!(
            "super(objectName + {}, {});\n",
            quoted(&format!(".{}", machine.name)),
            states.join(", ")
        );
        let mut methods = String::new();
        for (number, part) in steps.chunks(STEPS_IN_ONE_METHOD).enumerate() {
            if number == 0 {
                constructor += &part.concat();
            } else {
                put!(constructor, "moreSteps{number}();");
                methods += &format!(
                    "\n{}",
                    block(&format!("private void moreSteps{number}()"), &part.concat())
                );
            }
        }
        let fields = self.fields(&machine.variables, &laid_out.own, &FxHashSet::default())?;
        Ok(format!(
            "{fields}\n{}{methods}",
            block(&format!("{name}(String objectName)"), &constructor)
        ))
    }
}

fn type_name(sort: Sort) -> &'static str {
    if sort == Sort::Boolean { "boolean" } else { "int" }
}
