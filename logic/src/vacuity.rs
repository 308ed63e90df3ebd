//! What must be able to happen for a property to say anything.

use crate::Property;
use crate::action::Action;
use crate::formula::{Author, Formula, Regular, Shape};
use crate::resolve::Claim;
use reglue_base::Location;

/// How many triggers of one property are looked at, counting each instance of a quantifier.
const MOST_INSTANCES: usize = 256;

impl Property {
    /// For each trigger, such as the `a` of `[true*.a]f` or the `p` of `AG (p => f)`, the property that it can
    /// happen where this one looks for it. Its [`place`](Property::place) is the trigger.
    pub fn triggers(&self) -> Vec<Property> {
        let mut finder = Finder { prefix: Vec::new(), triggers: Vec::new(), instances: 0 };
        finder.walk(&self.claim.formula);
        // With instances left out, "never" could be untrue.
        let complete = finder.instances <= MOST_INSTANCES;
        let triggers = finder.triggers.into_iter().filter(|_| complete);
        triggers
            .filter_map(|(place, instances)| {
                self.derived(Formula::junction(false, instances), place)
            })
            .collect()
    }

    /// If it makes assumptions, the property that some run meets them.
    pub fn has_fair_run(&self) -> Option<Property> {
        let place = self.place();
        let operands =
            Box::new([true, false].map(|value| Formula::detail(Shape::Constant(value), place)));
        let some_run = Shape::Until { all: false, weak: true, operands };
        (!self.assumptions.is_empty()).then(|| self.derived(some_run, place.clone()))?
    }

    fn derived(&self, shape: Shape, place: Location) -> Option<Property> {
        let claim = Claim {
            name: None,
            formula: Formula::detail(shape, &place),
            place,
            fair: self.claim.fair.clone(),
        };
        Property::new(claim, self.awaits_machines.clone()).ok()
    }
}

/// Walks the parts of a formula that must hold after every run that matches `prefix`, and stops at fixpoints.
struct Finder {
    prefix: Vec<Regular>,
    /// Each trigger, with a formula for each of its instances.
    triggers: Vec<(Location, Vec<Formula>)>,
    instances: usize,
}

impl Finder {
    fn walk(&mut self, formula: &Formula) {
        let outer = self.prefix.len();
        match &formula.shape {
            Shape::Junction { all: true, operands } => {
                operands.iter().for_each(|operand| self.walk(operand))
            }
            Shape::Until { all: true, weak: true, operands } if is_false(&operands[1]) => {
                let any = Regular::Step {
                    action: Action::Constant(true),
                    backward: false,
                    origin: formula.origin.clone(),
                };
                self.prefix.push(Regular::Star(Box::new(any)));
                self.walk(&operands[0]);
            }
            Shape::Implies(sides) => {
                self.prefix.push(Regular::Test(Box::new(sides[0].clone())));
                self.note_last(formula);
                self.walk(&sides[1]);
            }
            Shape::Modal { all: true, path, then } => {
                let parts = match path {
                    Regular::Sequence(parts) => parts.as_slice(),
                    one => std::slice::from_ref(one),
                };
                // Of a sequence that is forbidden, only the first event is meant to happen.
                let is_event = |part: &&Regular| !matches!(part, Regular::Star(_));
                let mut expected = match is_false(then) {
                    true => usize::from(
                        formula.author == Author::User && parts.iter().filter(is_event).count() > 1,
                    ),
                    false => usize::MAX,
                };
                for part in parts {
                    self.prefix.push(part.clone());
                    if is_event(&part) && expected > 0 {
                        expected -= 1;
                        self.note_last(formula);
                    }
                }
                self.walk(then);
            }
            _ => {}
        }
        self.prefix.truncate(outer);
    }

    /// Records the end of the prefix as a trigger, if it is the user's own words.
    fn note_last(&mut self, within: &Formula) {
        let place = match self.prefix.last() {
            Some(Regular::Step { action, origin, .. })
                if !matches!(action, Action::Constant(_)) =>
            {
                origin
            }
            Some(Regular::Test(test)) => match &test.shape {
                Shape::Constant(_) => return,
                Shape::Junction { operands, .. } if test.author == Author::Detail => {
                    &operands[0].origin
                }
                _ => &test.origin,
            },
            _ => return,
        };
        let is_same = |other: &Location| {
            other.span == place.span && other.source.path() == place.source.path()
        };
        self.instances += 1;
        if is_same(&within.origin) || self.instances > MOST_INSTANCES {
            return;
        }
        let then = Box::new(Formula::detail(Shape::Constant(true), place));
        let happens = Formula::detail(
            Shape::Modal { all: false, path: Regular::Sequence(self.prefix.clone()), then },
            place,
        );
        match self.triggers.iter_mut().find(|(known, _)| is_same(known)) {
            Some((_, instances)) => instances.push(happens),
            None => self.triggers.push((place.clone(), vec![happens])),
        }
    }
}

fn is_false(formula: &Formula) -> bool {
    matches!(formula.shape, Shape::Constant(false))
}
