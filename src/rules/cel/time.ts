/** CEL's timestamps and durations. Each function gives undefined where CEL has an error. */
import { memo } from "../../report/collections.js";

const MILLISECOND = 1_000_000n;
const SECOND: bigint = 1000n * MILLISECOND;
const DAY_IN_MILLISECONDS = 86_400_000;

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

/** The years 1 to 9999, and 64 bits. The upper ends are not included. */
const RANGES = {
  timestamp: [-62_135_596_800n * SECOND, 253_402_300_800n * SECOND],
  duration: [-(2n ** 63n), 2n ** 63n],
} as const;

export class Time {
  private constructor(
    readonly kind: keyof typeof RANGES,
    /** For a timestamp, since 1970. */
    readonly nanoseconds: bigint,
  ) {}

  static of(kind: Time["kind"], nanoseconds: bigint): Time | undefined {
    const [least, end] = RANGES[kind];
    return nanoseconds >= least && nanoseconds < end ? new Time(kind, nanoseconds) : undefined;
  }

  /** How many whole units there are. A duration is rounded towards zero, and a timestamp towards the past. */
  in(unit: "h" | "m" | "s" | "ms"): bigint {
    const size = UNITS[unit]!;
    return this.nanoseconds / size - (this.kind === "timestamp" && this.nanoseconds % size < 0n ? 1n : 0n);
  }

  /** So that times compare as numbers do. */
  valueOf(): bigint {
    return this.nanoseconds;
  }
}

const TIMESTAMP: RegExp = /^(\d{4}-\d\d-(\d\d)T\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/;

export function timestampOf(text: string): Time | undefined {
  const [, local, day, fraction = "", zone] = TIMESTAMP.exec(text) ?? [];
  const milliseconds = Date.parse(`${local}${zone}`);
  // JavaScript takes 30 February for a day in March.
  if (!local || Number.isNaN(milliseconds) || new Date(`${local}Z`).getUTCDate() !== Number(day)) return undefined;
  return Time.of("timestamp", BigInt(milliseconds) * MILLISECOND + BigInt(fraction.slice(0, 9).padEnd(9, "0")));
}

export function timestampAt(seconds: number | bigint): Time | undefined {
  return Number.isInteger(Number(seconds)) ? Time.of("timestamp", BigInt(seconds) * SECOND) : undefined;
}

const DURATION_PART: RegExp = /(?=\.?\d)(\d{0,20})(?:\.(\d{0,20}))?(ns|us|µs|ms|s|m|h)/g;
const DURATION: RegExp = new RegExp(`^[+-]?(?:0|(?:${DURATION_PART.source}){1,6})$`);

export function durationOf(text: string): Time | undefined {
  if (!DURATION.test(text)) return undefined;
  let sum = 0n;
  for (const [, whole, fraction = "", unit] of text.matchAll(DURATION_PART))
    sum += (BigInt(whole + fraction) * UNITS[unit!]!) / 10n ** BigInt(fraction.length);
  return Time.of("duration", text.startsWith("-") ? -sum : sum);
}

const OFFSET: RegExp = /^(?:GMT(?=[+-]))?([+-]?)([01]\d|2[0-3]):([0-5]\d)(?::(\d\d))?$/;
const LONGEST_ZONE = 64;

function millisecondsOf(offset: string): number | undefined {
  const [, sign, hours, minutes, seconds = 0] = OFFSET.exec(offset) ?? [];
  if (hours === undefined) return undefined;
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** How many milliseconds a zone is ahead of UTC at a moment. */
type Zone = (moment: number) => number;

function readZone(name: string): Zone | null {
  const fixed = name === "UTC" ? 0 : millisecondsOf(name);
  if (fixed !== undefined) return () => fixed;
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
    // No offset is spelled "GMT".
    return (moment) => millisecondsOf(format.format(moment).replace(/.* /, "")) ?? 0;
  } catch {
    return null;
  }
}

const zones = memo<string, Zone | null>(1000);

export function zoneNamed(name: string): Zone | null {
  return name.length > LONGEST_ZONE ? null : zones(name, () => readZone(name));
}

/** Each reads a date that was moved to show in UTC what a clock in the zone shows. */
export const CALENDAR: Readonly<Record<string, (date: Date) => number>> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_IN_MILLISECONDS,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

export function onCalendar(read: (date: Date) => number, time: Time, zone = "UTC"): bigint | undefined {
  const [moment, ahead] = [Number(time.in("ms")), zoneNamed(zone)];
  return ahead ? BigInt(read(new Date(moment + ahead(moment)))) : undefined;
}
