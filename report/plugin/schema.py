"""The JSON Schema of a spec, with every plugin's options, for completion in editors."""

from collections.abc import Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from report.errors import ReportError
from report.plugin.files import KINDS
from report.plugin.options import accepted_options, look_options
from report.plugin.plugin import Plugin
from report.plugin.registry import Registry
from report.plugin.signature import Option, Signature, readable_options
from report.plugin.topics import by_topic
from report.spec.shapes import DatasetShape, ModelShape, SpecShape
from report.spec.validation import adapter

_TEXT = {"type": "string"}
_NULL = {"type": "null"}
_PARAM = {"type": "string", "pattern": r"^\$.", "description": "The value of a param."}
_WHEN = {"when": {"type": ["string", "boolean"], "description": "Show it only if this condition holds."}}


class _AsTheLoaderReads(GenerateJsonSchema):
    """A number may stand for text, and one value for a list of one."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def list_schema(self, schema: core_schema.ListSchema) -> JsonSchemaValue:
        listed = super().list_schema(schema)
        return {"anyOf": [listed, listed.get("items", {})]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def spec_schema(registry: Registry) -> tuple[JsonSchemaValue, list[ReportError]]:
    """The schema, and the faults of any plugins that had to be left out of it."""
    definitions: dict[str, JsonSchemaValue] = {kind: {"anyOf": [_PARAM]} for kind in KINDS}
    faults = registry.faults()
    for topic, listed in by_topic(registry.plugins()).items():
        for plugin, line in listed:
            try:
                with readable_options(plugin):
                    forms = _forms(plugin, registry.signature(plugin), definitions)
            except ReportError as error:
                faults.append(error)
            else:
                definitions[plugin.kind]["anyOf"] += [{"title": f"{topic}: {line}", **form} for form in forms]

    model = _shape(
        ModelShape,
        definitions,
        estimator=_named("estimator"),
        se=_named("covariance"),
        transforms=_steps("transform"),
        tests=_steps("test"),
    )
    definitions["model"] = {"anyOf": [_TEXT, model, _NULL]}
    definitions["defaults"] = {"anyOf": [model, _NULL]}
    definitions["dataset"] = {"anyOf": [_TEXT, _shape(DatasetShape, definitions)]}
    spec = _shape(
        SpecShape,
        definitions,
        dataset=_named("dataset"),
        transforms=_steps("transform"),
        defaults=_named("defaults"),
        tests=_steps("test"),
        models={"additionalProperties": _named("model")},
        outputs=_steps("output"),
    )
    definitions["ExpectShape"] = {"anyOf": [_TEXT, definitions["ExpectShape"]]}
    del spec["required"]
    spec["anyOf"] = [{"required": ["dataset"]}, {"required": ["extends"]}]
    whole = {"anyOf": [_TEXT, *({"type": "object", "required": [key]} for key in ("formula", "from"))]}
    spec["if"] = {"anyOf": [{"required": ["defaults"]}, {"required": ["extends"]}]}
    spec["else"] = {"properties": {"models": {"additionalProperties": whole}}}
    return {"$schema": GenerateJsonSchema.schema_dialect, **spec, "$defs": definitions}, faults


def _named(name: str) -> JsonSchemaValue:
    return {"$ref": f"#/$defs/{name}"}


def _steps(kind: str) -> JsonSchemaValue:
    return {"anyOf": [{"type": "array", "items": _named(kind)}, _TEXT | _named(kind), _NULL]}


def _object(properties: Mapping[str, JsonSchemaValue], required: list[str]) -> JsonSchemaValue:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _shape(shape: type, definitions: dict[str, JsonSchemaValue], **parts: JsonSchemaValue) -> JsonSchemaValue:
    schema = adapter(shape).json_schema(schema_generator=_AsTheLoaderReads)
    del schema["title"]
    definitions |= schema.pop("$defs", {})
    for key, part in parts.items():
        schema["properties"][key] |= part
    return schema


def _forms(
    plugin: Plugin, signature: Signature, definitions: dict[str, JsonSchemaValue]
) -> list[JsonSchemaValue]:
    """`name`, if no option is required, and `name:` with a value or with options."""
    own = signature.options
    accepted = accepted_options(plugin.kind, own, signature.needs) | look_options(plugin.kind, signature)
    options = {name: _option(option, definitions) for name, option in own.items()}
    # Those that many steps share are written once.
    for name in (name for name in accepted if name not in own):
        if f"option.{name}" not in definitions:
            definitions[f"option.{name}"] = _option(accepted[name], definitions)
        options[name] = _named(f"option.{name}")
    required = [name for name, option in own.items() if option.is_required]
    when = _WHEN if plugin.kind == "output" else {}
    values = [_object(options, required)] + ([] if required else [_NULL])
    if (first := next(iter(own.values()), None)) and set(required) <= {first.name}:
        is_whole = len(own) == 1 and first.takes_mapping
        values.append({"allOf": [options[first.name]]} | ({} if is_whole else {"not": {"type": "object"}}))
    named = {plugin.name: {"description": plugin.summary, "anyOf": values}}
    with_value = _object({**named, **when}, [plugin.name])
    return [with_value] if required else [{"const": plugin.name, "description": plugin.summary}, with_value]


def _option(option: Option, definitions: dict[str, JsonSchemaValue]) -> JsonSchemaValue:
    if option.takes_dataset:
        return _named("dataset")
    schema = adapter(option.annotation).json_schema(schema_generator=_AsTheLoaderReads)
    definitions |= schema.pop("$defs", {})
    if option.takes_list and "items" in schema:
        schema = {"anyOf": [schema, schema["items"]]}
    schema = {"anyOf": [schema, _PARAM]}
    return schema | ({"default": option.default} if isinstance(option.default, str | int | float) else {})
