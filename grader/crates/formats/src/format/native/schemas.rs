//! Generates the files in schemas/ from the types that judge parses and writes, and tests that they
//! are up to date. The description of a key is its doc comment.

use std::path::Path;

use judge_model::report::Report;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use super::judge_toml::JudgeToml;
use super::problem_toml::ProblemToml;

const UPDATE: &str =
    "UPDATE_SCHEMAS=1 cargo test -p judge-formats --features schema --lib schemas -- --ignored";

/// Returns the text of a schema. It is in draft 7, which is the one that most editors know.
fn generate<T: JsonSchema>(settings: SchemaSettings) -> String {
    let settings = settings.with_transform(RecursiveTransform(tidy));
    let schema = settings.into_generator().into_root_schema_for::<T>();
    serde_json::to_string_pretty(&schema).unwrap() + "\n"
}

/// Removes what is only true of the Rust code.
fn tidy(schema: &mut Schema) {
    // A field's `Default` only means that the key is not set, and a format is a Rust type.
    schema.remove("default");
    schema.remove("format");
    if let Some(Value::String(text)) = schema.get_mut("description") {
        let paragraphs = text.split("\n\n").map(|lines| lines.replace('\n', " "));
        *text = Vec::from_iter(paragraphs).join("\n\n");
        assert!(
            !text.contains("[`") && !text.contains("]("),
            "a user cannot follow a link of rustdoc: {text}"
        );
    }
}

/// Returns the settings for a TOML file.
fn toml() -> SchemaSettings {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    settings.with_transform(RecursiveTransform(forbid_null))
}

/// TOML has no null, so an editor must not offer it for a key that is optional.
fn forbid_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &choices[..] {
            let only = only.clone();
            schema.remove("anyOf");
            for (key, value) in only {
                schema.ensure_object().entry(key).or_insert(value);
            }
        }
    }
}

#[test]
#[ignore = "needs the feature `schema`"]
fn the_published_files_are_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../schemas");
    for (name, text) in [
        ("judge", generate::<JudgeToml>(toml())),
        ("problem", generate::<ProblemToml>(toml())),
        (
            "report",
            generate::<Report>(SchemaSettings::draft07().for_serialize()),
        ),
    ] {
        let path = folder.join(format!("{name}.schema.json"));
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let published = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(
            published.lines().eq(text.lines()),
            "schemas/{name}.schema.json is out of date. Generate it again with:\n{UPDATE}"
        );
    }
}
