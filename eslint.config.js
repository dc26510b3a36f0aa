import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import { builtinModules } from 'node:module';
import tseslint from 'typescript-eslint';

const TESTS = ['**/*.test.ts', '**/testing/**', 'e2e/**'];
const NODE = ['node:*', ...builtinModules.map((name) => `/${name}`)];
// Next must not compile these: the installed package would answer 500.
const SERVER_PACKAGES = ['pino', 'libsql', '@kubernetes/*', 'commander', 'prom-client'];
const REACT = ['react', 'react-dom', 'next', '@xyflow/*', '@tanstack/*'];

/**
 * Imports run one way: app → components → lib, and server → lib.
 * @param {string} folder
 * @param {string[]} folders the top-level folders it may not import
 * @param {string[]} packages the packages it may not import
 * @returns {import('eslint').Linter.Config}
 */
function layer(folder, folders, packages) {
  const patterns = [
    { group: folders.map((name) => `@/${name}/*`), message: `${folder}/ may not depend on that folder.` },
    { group: packages, message: `${folder}/ may not use that package.` },
    { regex: '^\\.\\./', message: 'Import from outside this folder with "@/", so that the layer rules see it.' },
  ];
  return { files: [`${folder}/**`], ignores: TESTS, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  globalIgnores(['.next', 'dist', 'next-env.d.ts', 'test-results', 'playwright-report', 'public']),
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: { allowDefaultProject: ['bin/*.js', '*.cjs'] } } },
    rules: {
      eqeqeq: 'error',
      'no-undef': 'off',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['app/**', 'components/**'], extends: [reactHooks.configs.flat.recommended] },
  layer('app', ['server', 'lab', 'e2e'], [...NODE, ...SERVER_PACKAGES]),
  layer('components', ['app', 'server', 'lab', 'e2e'], [...NODE, ...SERVER_PACKAGES]),
  layer('server', ['app', 'components', 'lab', 'e2e'], ['react', 'react-dom']),
  layer('lib', ['app', 'components', 'server', 'lab', 'e2e'], [...NODE, ...SERVER_PACKAGES, ...REACT]),
  {
    files: ['lib/**'],
    ignores: TESTS,
    rules: {
      'no-restricted-globals': [
        'error',
        'process',
        'Buffer',
        'window',
        'document',
        'fetch',
        'setTimeout',
        'performance',
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'MemberExpression[object.name="Date"][property.name="now"], NewExpression[callee.name="Date"][arguments.length=0]',
          message: 'lib/ has no clock: take `now` as an argument.',
        },
      ],
    },
  },
  { files: ['**/*.js'], rules: { '@typescript-eslint/explicit-function-return-type': 'off' } },
  {
    files: TESTS,
    rules: {
      '@typescript-eslint/explicit-function-return-type': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/no-unsafe-assignment': 'off',
    },
  },
);
