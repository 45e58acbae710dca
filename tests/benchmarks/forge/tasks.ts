import { type Exercise, readModules, replaced, type SolvedModule } from '@cadre/forge';
import { type Language, LANGUAGES } from './languages.js';

export interface EditTask extends Exercise {
  readonly id: string;
  readonly language: string;
  readonly kind: string;
  /** The file to change, its length in lines, and what a right change makes of it. */
  readonly path: string;
  readonly lines: number;
  readonly solution: string;
}

const OWNERS = 'Branch Carrier Depot Fleet Partner Region Store Supplier Tenant Vendor'.split(' ');
const RECORDS =
  'Audit Badge Contact Contract Device Export Folder Licence Memo Permit Quota Route Shift Survey Ticket Visit'.split(
    ' ',
  );
const FILLER_TYPES = OWNERS.flatMap((owner) => RECORDS.map((record) => owner + record));

const lengthOf = (text: string) => text.split('\n').length - 1;

export async function editTasks(folder: URL): Promise<EditTask[]> {
  const all = LANGUAGES.map(async (language) =>
    tasksOf(language, await readModules(new URL(`${language.name}.yaml`, folder))),
  );
  return (await Promise.all(all)).flat();
}

/**
 * Every project holds all the modules of its language. For a longer file, others join the task's
 * module in its file, and then generated code. The hidden tests cover every module in that file.
 */
function tasksOf(language: Language, modules: SolvedModule[]): EditTask[] {
  const fileOf = (parts: string[]) => language.header(parts.join()) + parts.join(language.gap);
  return modules.flatMap((module) =>
    module.tasks.map(({ kind, request, before, lines = 0 }, index) => {
      const apart = modules.filter((other) => other !== module);
      const tested = [module];
      const around: string[] = [];
      const types = [...FILLER_TYPES];
      while (lengthOf(fileOf([module.code, ...around])) < lines) {
        const other = apart.shift();
        if (other) tested.push(other);
        around.push(other?.code ?? language.filler(types.shift()!));
      }
      const place = Math.floor((around.length * (index + 1)) / (module.tasks.length + 1));
      const start = fileOf(around.toSpliced(place, 0, replaced(module.code, before)));
      const path = language.path(module.name);
      const others = apart.map(({ name, code }) => [language.path(name), fileOf([code])]);
      return {
        id: `${language.name}/${module.name}/${index + 1}`,
        language: language.name,
        kind,
        request,
        path,
        lines: lengthOf(start),
        solution: fileOf(around.toSpliced(place, 0, module.code)),
        files: { ...language.project, ...Object.fromEntries(others), [path]: start },
        check: language.check,
        hidden: language.hidden(module.name, tested),
      };
    }),
  );
}
