//! Small changes to a message, of the kinds that a faulty server makes.

use std::fmt;
use std::sync::LazyLock;

use serde_json::{Value, json};

/// Keys that mean something in one place or revision and nothing in another.
const KEYS: [&str; 10] = [
    "id",
    "method",
    "params",
    "result",
    "error",
    "_meta",
    "title",
    "icons",
    "annotations",
    "nextCursor",
];

/// A value of each type, the edges of each range, and the words that choose between shapes.
static VALUES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let shapes = json!([null, true, 0, -1, 2, 0.5, "", [], [null], ["a"], {}, {"a": null}]);
    let words = "text image audio resource resource_link complete input_required \
                 notifications/progress notifications/unheard_of";
    let mut values = shapes.as_array().unwrap().clone();
    values.extend(words.split(' ').map(Value::from));
    values.extend([json!(vec!["a"; 100]), json!(vec!["a"; 101])]);
    values
});

/// Sets or removes one member of an object or an array.
pub struct Mutation {
    parent: String,
    key: String,
    value: Option<&'static Value>,
}

impl Mutation {
    /// Every mutation of the message.
    pub fn all(message: &Value) -> Vec<Self> {
        let mut all = Vec::new();
        collect(message, "", &mut all);
        all
    }

    pub fn pointer(&self) -> String {
        below(&self.parent, &self.key)
    }

    pub fn apply(&self, message: &Value) -> Value {
        let mut mutant = message.clone();
        let index = || self.key.parse::<usize>().unwrap();
        match (mutant.pointer_mut(&self.parent).unwrap(), self.value) {
            (Value::Array(items), Some(value)) => items[index()] = value.clone(),
            (Value::Array(items), None) => drop(items.remove(index())),
            (object, Some(value)) => object[&self.key] = value.clone(),
            (object, None) => drop(object.as_object_mut().unwrap().remove(&self.key)),
        }
        mutant
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            Some(value) => write!(formatter, "{} = {:.40}", self.pointer(), value.to_string()),
            None => write!(formatter, "{} removed", self.pointer()),
        }
    }
}

fn below(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn collect(node: &Value, pointer: &str, all: &mut Vec<Mutation>) {
    let members: Vec<(String, &Value)> = match node {
        Value::Array(items) => (0..).map(|index| index.to_string()).zip(items).collect(),
        Value::Object(object) => {
            let absent = KEYS.into_iter().filter(|key| !object.contains_key(*key));
            let present = object.iter().map(|(key, value)| (key.clone(), value));
            let added = absent.map(|key| (key.to_owned(), &Value::Null));
            present.chain(added).collect()
        }
        _ => return,
    };
    for (key, member) in members {
        let changes = VALUES.iter().map(Some).chain([None]);
        all.extend(changes.map(|value| Mutation {
            parent: pointer.to_owned(),
            key: key.clone(),
            value,
        }));
        collect(member, &below(pointer, &key), all);
    }
}
