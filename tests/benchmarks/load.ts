import { readdirSync, readFileSync } from 'node:fs';

export interface Load {
  inFlight: number;
  count: number;
  seconds: number;
}

/** A closed loop: it starts work until the count or the time is reached, and then drains. */
export async function load(work: () => Promise<unknown>, { inFlight, count, seconds }: Load) {
  const times: number[] = [];
  const [began, cpuBefore] = [performance.now(), cpuMs()];
  let started = 0;
  const loop = async () => {
    while (started++ < count && performance.now() - began < seconds * 1_000)
      times.push(await timed(work));
  };
  await Promise.all(Array.from({ length: inFlight }, loop));
  return {
    'a second': rounded((times.length * 1_000) / (performance.now() - began)),
    'p50 ms': median(times),
    'CPU ms each': rounded((cpuMs() - cpuBefore) / times.length),
  };
}

export async function timed(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function medianMs(rounds: number, work: () => Promise<unknown>) {
  const times = [];
  while (times.length < rounds) times.push(await timed(work));
  return median(times);
}

export function median(values: number[]) {
  return rounded(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!);
}

export function rounded(value: number) {
  return Number(value.toPrecision(3));
}

/** Of a process and, unless it is alone, all beneath it, with shared pages counted once. */
export function pssMb(pid: number, alone?: 'alone') {
  const kb = (each: number) => Number(/^Pss:\s+(\d+)/m.exec(proc(each, 'smaps_rollup'))?.[1]);
  return Math.round(sum((alone ? [pid] : tree(pid)).map(kb)) / 1_024);
}

/** Of the benchmark, which is the client, and of the servers that it started. */
function cpuMs() {
  const ticks = (pid: number) => proc(pid, 'stat').split(') ')[1]!.split(' ').slice(11, 15);
  return sum(tree(process.pid).flatMap(ticks).map(Number)) * 10;
}

function tree(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => proc(pid, `task/${task}/children`).match(/\d+/g) ?? [],
  );
  return [pid, ...children.map(Number).flatMap(tree)];
}

function proc(pid: number, file: string) {
  return readFileSync(`/proc/${pid}/${file}`, 'utf8');
}

function sum(values: number[]) {
  return values.reduce((total, value) => total + value, 0);
}
