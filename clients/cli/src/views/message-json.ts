import { type DescField, type DescMessage, type MessageShape, toJson } from '@bufbuild/protobuf';

type Json = Record<string, unknown>;

/**
 * A message as the CLI prints it: every field is there, an absent one is null, and an enum is the
 * manual's lower-case word. `nullable` names the text fields whose empty value means "none".
 */
export function messageJson<Schema extends DescMessage>(
  schema: Schema,
  message: MessageShape<Schema>,
  nullable: (keyof MessageShape<Schema> & string)[] = [],
): Json {
  const json = inWords(schema, toJson(schema, message, { alwaysEmitImplicit: true }) as Json);
  for (const name of nullable) json[name] ||= null;
  return json;
}

function inWords(schema: DescMessage, json: Json): Json {
  const entries = schema.fields.map((field) => {
    const value = json[field.jsonName];
    const items = Array.isArray(value) && value.map((item) => valueInWords(field, item));
    return [field.jsonName, items || valueInWords(field, value)];
  });
  return Object.fromEntries(entries) as Json;
}

function valueInWords(field: DescField, value: unknown): unknown {
  if (value === undefined) return null;
  if (field.enum) {
    const known = field.enum.values.find(({ name }) => name === value);
    return known?.number === 0 ? null : (known?.localName.toLowerCase() ?? value);
  }
  return field.message && typeof value === 'object' ? inWords(field.message, value as Json) : value;
}
