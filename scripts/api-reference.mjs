// Prints docs/api-reference.md, from the protos and their comments.
import { execFileSync } from 'node:child_process';
import { createFileRegistry, fromBinary, ScalarType } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

const image = execFileSync(
  'node_modules/.bin/buf',
  ['build', '--path', 'proto/cadre/v1', '-o', '-'],
  {
    maxBuffer: Infinity,
  },
);
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, image));
const files = [...registry.files].filter(({ name }) => name.startsWith('cadre/v1/'));

// A comment's path is made of field numbers in descriptor.proto and indexes in those lists.
const IN_FILE = { message: [4, 'messages'], enum: [5, 'enums'], service: [6, 'services'] };
const IN_PARENT = { field: 'fields', enum_value: 'values', rpc: 'methods' };

function pathOf(item) {
  if (item.kind in IN_PARENT)
    return [...pathOf(item.parent), 2, item.parent[IN_PARENT[item.kind]].indexOf(item)];
  const [number, list] = IN_FILE[item.kind];
  return [number, item.file[list].indexOf(item)];
}

function commentOf(item) {
  const path = pathOf(item).join();
  const { location } = (item.file ?? item.parent.file).proto.sourceCodeInfo;
  const { leadingComments } = location.find((each) => each.path.join() === path);
  return leadingComments
    .replace(/buf:lint:.*/, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function link({ name, file }) {
  return files.includes(file) ? `[${name}](#${name.toLowerCase()})` : name;
}

function typeOf(field) {
  const scalar = (type) => ScalarType[type].toLowerCase();
  const named = field.message ?? field.enum;
  const type = named ? link(named) : scalar(field.scalar);
  if (field.fieldKind === 'map') return `map from ${scalar(field.mapKey)} to ${type}`;
  if (field.fieldKind === 'list') return `repeated ${type}`;
  if (field.oneof) return `${type}, one of \`${field.oneof.name}\``;
  return field.proto.proto3Optional ? `optional ${type}` : type;
}

function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [headings, headings.map(() => '---'), ...rows].map(line).join('\n') : '';
}

function section(item, body) {
  return [`### ${item.name}`, commentOf(item), body];
}

function service(each) {
  const rows = each.methods.map((method) => [
    `\`${method.name}\``,
    link(method.input),
    `${method.methodKind === 'unary' ? '' : 'stream of '}${link(method.output)}`,
    commentOf(method),
  ]);
  return section(each, table(['Method', 'Takes', 'Gives', 'Does'], rows));
}

function message(each) {
  // An event's comment is on its message. Those in `Event` only head groups.
  const rows = each.fields.map((field) => [
    `\`${field.name}\``,
    typeOf(field),
    commentOf(each.name === 'Event' ? field.message : field),
  ]);
  return section(each, table(['Field', 'Type', 'Holds'], rows));
}

function enumeration(each) {
  const rows = each.values.map((value) => [
    `\`${value.name}\``,
    String(value.number),
    commentOf(value),
  ]);
  return section(each, table(['Value', 'Number', 'Means'], rows));
}

function all(list) {
  return files.flatMap((file) => file[list]).sort((a, b) => a.name.localeCompare(b.name, 'en'));
}

const blocks = [
  '# API reference',
  'Generated from [`proto/cadre/v1`](../proto/cadre/v1) by `npm run reference`. [The API](api.md) has what holds for every call.',
  '## Services',
  ...all('services').flatMap(service),
  '## Messages',
  ...all('messages').flatMap(message),
  '## Enums',
  ...all('enums').flatMap(enumeration),
];
console.log(blocks.filter(Boolean).join('\n\n'));
