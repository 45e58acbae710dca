import 'reflect-metadata';
import type { Provider, Type } from '@nestjs/common';

export type Handler = (...inputs: unknown[]) => Promise<unknown>;

function metadata<Item>(key: string, target: object): Item[] {
  return Reflect.getMetadata(key, target) ?? [];
}

function classesOf(module: Type): Type[] {
  return [
    ...metadata<Type>('imports', module).flatMap(classesOf),
    ...metadata<Provider>('providers', module).filter((each) => typeof each === 'function'),
    ...metadata<Type>('controllers', module),
  ];
}

/** Builds a service's own classes from Nest's metadata, since Nest itself takes longer than a seed. */
export class Wiring {
  private readonly classes: Type[];

  constructor(
    private readonly module: Type,
    private readonly instances: Map<unknown, unknown>,
  ) {
    this.classes = classesOf(module);
  }

  /** The methods marked `@ReactsTo` and `@Answers`, by their patterns. */
  handlers() {
    const handlers = new Map<string, Handler>();
    for (const controller of metadata<Type>('controllers', this.module)) {
      for (const name of Object.getOwnPropertyNames(controller.prototype)) {
        const [pattern] = metadata<string>('microservices:pattern', controller.prototype[name]);
        if (pattern) handlers.set(pattern, this.method(name, controller));
      }
    }
    return handlers;
  }

  method(name: string, type = this.classes.find(({ prototype }) => name in prototype)): Handler {
    const instance = this.resolve(type) as Record<string, Handler>;
    return instance[name]!.bind(instance);
  }

  async shutDown() {
    for (const type of this.classes) {
      if (this.instances.has(type) && 'onModuleDestroy' in type.prototype)
        await this.method('onModuleDestroy', type)();
    }
  }

  private resolve(token: unknown): unknown {
    if (this.instances.has(token)) return this.instances.get(token);
    const type = this.classes.find((each) => each === token);
    if (!type) throw new Error(`the simulation has nothing for ${String(token).slice(0, 40)}`);
    const named = metadata<{ index: number; param: unknown }>('self:paramtypes', type);
    const parts = metadata('design:paramtypes', type).map((declared, position) =>
      this.resolve(named.find(({ index }) => index === position)?.param ?? declared),
    );
    this.instances.set(type, new type(...parts));
    return this.instances.get(type);
  }
}
