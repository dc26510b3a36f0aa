// JSON Schemas of the operations' answers, from their TypeScript types.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createFormatter,
  createParser,
  DEFAULT_CONFIG,
  LiteralType,
  SchemaGenerator,
  ts,
  UnionType,
  type Definition,
  type SubNodeParser,
} from 'ts-json-schema-generator';
import { packageRoot } from '@/server/platform/package-root';

const CONFIG = {
  ...DEFAULT_CONFIG,
  encodeRefs: false,
  // Later releases add fields.
  additionalProperties: true,
};

/** Not tsconfig.json's: `lib` needs neither Node's types nor the DOM's, which are most of the reading. */
const COMPILER: ts.CompilerOptions = {
  strictNullChecks: true,
  lib: ['lib.es2023.d.ts'],
  types: [],
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  paths: { '@/*': [join(packageRoot, '*')] },
};

/** Generated clients depend on the names of schemas, so those stay when a type is renamed. */
const PUBLISHED_NAMES = new Map([
  ['StatusGap', 'Gap'],
  ['WalkthroughError', 'TourError'],
]);

export const SCHEMAS = '#/components/schemas/';

/** The exported types that are published: `…Answers`, which map operations to their answers, and two more. */
const ROOT_TYPE = /^export type (\w+Answers|ProbeAnswer|ErrorBody)\b/m;

export function answerFiles(): string[] {
  return ['lib/api', 'lib/api/operations', 'server/http/operations']
    .flatMap((folder) => readdirSync(join(packageRoot, folder)).map((name) => join(packageRoot, folder, name)))
    .filter((file) => file.endsWith('.ts') && ROOT_TYPE.test(readFileSync(file, 'utf8')));
}

/** Each exported type that an answer holds, by its name. Two types of one name are an error. */
export function answerSchemas(files: readonly string[]): Record<string, Definition> {
  const program = ts.createProgram(files, COMPILER);
  const parser = createParser(program, CONFIG, (chain) => chain.addNodeParser(wordLists(program.getTypeChecker())));
  const generator = new SchemaGenerator(program, parser, createFormatter(CONFIG), CONFIG);
  const statements = files.flatMap((file) => [...(program.getSourceFile(file)?.statements ?? [])]);
  const { definitions = {} } = generator.createSchemaFromNodes(
    statements.filter((each) => ROOT_TYPE.test(each.getText())),
  );
  const json = JSON.stringify(definitions, (key, value: Definition | null) => {
    // An instance of a generic type has no name that lasts, so it is written out where it is used.
    if (key.includes('<')) return undefined;
    const name = value?.$ref?.replace('#/definitions/', '');
    if (name === undefined) return value;
    return name.includes('<') ? definitions[name] : { ...value, $ref: SCHEMAS + publishedName(name) };
  });
  const schemas = Object.entries(JSON.parse(json) as Record<string, Definition>);
  return Object.fromEntries(schemas.map(([name, schema]) => [publishedName(name), schema]));
}

function publishedName(name: string): string {
  return PUBLISHED_NAMES.get(name) ?? name;
}

/** The generator reads syntax, and fails on `(typeof WORDS)[number]` when the list is computed. The compiler knows it. */
function wordLists(checker: ts.TypeChecker): SubNodeParser {
  const wordsOf = (node: ts.Node): string[] | undefined => {
    const type = ts.isIndexedAccessTypeNode(node) ? checker.getTypeFromTypeNode(node) : undefined;
    if (!type?.isUnion() || !type.types.every((member) => member.isStringLiteral())) return undefined;
    // The compiler's own order depends on what it has read before.
    return type.types.map(({ value }) => value).sort();
  };
  return {
    supportsNode: (node) => wordsOf(node) !== undefined,
    createType: (node) => new UnionType((wordsOf(node) ?? []).map((word) => new LiteralType(word))),
  };
}
