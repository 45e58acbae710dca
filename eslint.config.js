import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import ts from 'typescript-eslint';

const libraries = ['type:lib', 'type:domain', 'type:contracts'];
const tests = ['**/*.test.ts', '**/*.test-support.ts', 'tests/**'];

/** Who may import whom. Tests may also use `libs/testing`. */
function boundaries(allow) {
  const depConstraints = [
    { sourceTag: 'type:contracts', onlyDependOnLibsWithTags: [] },
    { sourceTag: 'type:domain', onlyDependOnLibsWithTags: ['type:contracts'] },
    { sourceTag: 'type:lib', onlyDependOnLibsWithTags: libraries },
    { sourceTag: 'type:testing', onlyDependOnLibsWithTags: [...libraries, 'type:testing'] },
    { sourceTag: 'type:service', onlyDependOnLibsWithTags: libraries },
    { sourceTag: 'type:cli', onlyDependOnLibsWithTags: [...libraries, 'type:service'] },
    { sourceTag: 'type:console', onlyDependOnLibsWithTags: ['type:domain', 'type:contracts'] },
    { sourceTag: 'type:tests', onlyDependOnLibsWithTags: ['*'] },
  ];
  // A library's tests use `testing`, whose doubles use that library's ports.
  const ignoredCircularDependencies = [['*', 'testing']];
  // The CLI loads heavy libraries on demand and light ones at once, so both forms are in use.
  const checkDynamicDependenciesExceptions = ['@cadre/.*'];
  return {
    '@nx/enforce-module-boundaries': [
      'error',
      { allow, depConstraints, checkDynamicDependenciesExceptions, ignoredCircularDependencies },
    ],
  };
}

export default defineConfig(
  { ignores: ['**/dist', '**/gen', '**/fixtures', 'assets', '.tools'] },
  { plugins: { '@nx': nx } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      ...boundaries([]),
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  { files: ['clients/console/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['libs/domain/**/*.ts'],
    ignores: tests,
    rules: {
      'no-restricted-globals': [
        'error',
        'Date',
        'process',
        'fetch',
        'crypto',
        'performance',
        'console',
        'setTimeout',
      ],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(?!\\.|@cadre/contracts$|picomatch$|smol-toml$|fastest-levenshtein$|yaml$)',
              message: 'The domain is pure.',
            },
          ],
        },
      ],
    },
  },
  {
    files: tests.map((pattern) => [pattern, '**/*.ts']),
    extends: [ts.configs.disableTypeChecked],
    rules: {
      ...boundaries(['@cadre/testing']),
      '@typescript-eslint/explicit-function-return-type': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
  {
    // Its packages and generated types are installed only in the copy that its test compiles.
    files: ['clients/examples/**/*.ts'],
    extends: [ts.configs.disableTypeChecked],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  { files: ['**/*.js', '**/*.mjs'], extends: [ts.configs.recommended] },
);
