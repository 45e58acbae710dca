// A day is `YYYY-MM-DD`, in the viewer's time zone.

export function today(): string {
  return dayOf(new Date());
}

export function isDay(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && startOf(text).getTime() >= 0;
}

export function startOf(day: string): Date {
  return new Date(`${day}T00:00`);
}

export function dayAfter(day: string, days: number): string {
  const date = startOf(day);
  date.setDate(date.getDate() + days);
  return dayOf(date);
}

export function dayText(day: string): string {
  return startOf(day).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}

function dayOf(date: Date): string {
  const asUtc = Date.UTC(date.getFullYear(), date.getMonth(), date.getDate());
  return new Date(asUtc).toISOString().slice(0, 10);
}
