import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- OpenAPI, and JSON that follows it
export type Json = any;

const { operations, components } = JSON.parse(
  readFileSync(join(import.meta.dirname, 'fixtures/description.json'), 'utf8'),
  // OpenAPI lets a schema with no type be nullable, and its enums leave null out. JSON Schema does neither.
  (_, node: Json) => {
    if (node?.nullable !== true) return node;
    const { nullable, ...schema } = node;
    return { anyOf: [{ type: 'null' }, schema], orNull: nullable };
  },
);

const ajv = new Ajv({ strict: false, inlineRefs: false, code: { optimize: false } });
formats.default(ajv);
ajv.addFormat('uri-template', true).addFormat('repo.nwo', true);
ajv.addSchema({ components }, 'github');
const validators = new Map<Json, ReturnType<Ajv['compile']>>();

const SAMPLES: Json = {
  uri: 'https://example.com/',
  email: 'someone@example.com',
  'date-time': '2020-01-01T00:00:00Z',
  string: 'text',
  integer: 1,
  number: 1,
  boolean: false,
};

function resolved(node: Json): Json {
  const [, , kind = '', name = ''] = node?.$ref?.split('/') ?? [];
  return name ? components[kind][name] : node;
}

function enforce(schema: Json, value: unknown, what: string) {
  if (!validators.has(schema)) {
    const linked = JSON.stringify(schema).replaceAll('"#/components', '"github#/components');
    validators.set(schema, ajv.compile(JSON.parse(linked)));
  }
  const validate = validators.get(schema)!;
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors)}`);
}

/** `given`, with a sample for each required field that it lacks. A field that is not described is an error. */
function completed(node: Json, given?: Json): Json {
  const schema = resolved(node);
  if (given === null || (given === undefined && schema.orNull)) return null;
  const variants = schema.anyOf ?? schema.oneOf;
  if (variants) return completed(schema.orNull ? variants[1] : variants[0], given);
  if (schema.type === 'array')
    return (given ?? []).map((item: Json) => completed(schema.items, item));
  if (schema.type !== 'object')
    return given ?? schema.enum?.[0] ?? SAMPLES[schema.format] ?? SAMPLES[schema.type];
  const names = new Set([...(schema.required ?? []), ...Object.keys(given ?? {})]);
  return Object.fromEntries(
    [...names].map((name) => {
      if (!schema.properties?.[name]) throw new Error(`the description has no field ${name}`);
      return [name, completed(schema.properties[name], given?.[name])];
    }),
  );
}

/** One request, as GitHub's description of its API understands it. Whatever departs from that throws. */
export class DescribedCall {
  readonly id: string;
  /** From the path, the query and the body. */
  readonly input: Json = {};
  private readonly operation: Json;

  constructor(method: string, path: string, query: URLSearchParams, body: string) {
    const pattern = (each: Json) =>
      new RegExp(`^${each.path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    this.operation = operations.find(
      (each: Json) => each.method === method && pattern(each).test(path),
    );
    if (!this.operation) throw new Error(`${method} ${path} is not described`);
    this.id = this.operation.operationId;

    const inPath = Object.entries(pattern(this.operation).exec(path)?.groups ?? {});
    const parameters = this.operation.parameters.map(resolved);
    for (const [name, text] of [...inPath, ...query]) {
      const schema = resolved(parameters.find((each: Json) => each.name === name)?.schema);
      if (!schema) throw new Error(`${this.id} has no parameter ${name}`);
      this.input[name] = schema.type === 'integer' ? Number(text) : text;
      enforce(schema, this.input[name], `${this.id} ${name}`);
    }
    const { required, content } = this.operation.requestBody ?? {};
    if (!body && !required) return;
    const { schema } = content['application/json'];
    enforce(schema, JSON.parse(body), `the request of ${this.id}`);
    Object.assign(this.input, completed(schema, JSON.parse(body)));
  }

  /** The whole body of an answer with these fields. */
  answer(status: number, fields: Json): Json {
    const described = resolved(this.operation.responses[status]);
    if (!described && status < 400) throw new Error(`${this.id} never answers ${status}`);
    // Any operation can be refused for its credential or its rate, though few say so.
    const schema = described
      ? described.content?.['application/json'].schema
      : components.schemas['basic-error'];
    if (!schema) return undefined;
    const body = completed(schema, fields);
    enforce(schema, body, `the answer ${status} of ${this.id}`);
    return body;
  }
}
