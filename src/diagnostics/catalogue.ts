export type Severity = "error" | "warning";

interface Entry {
  readonly code: string;
  readonly severity: Severity;
  /** The run could not start or go on (exit status 2), as opposed to wrong definitions or data (1). */
  readonly environmental: boolean;
}

const error = (code: string): Entry => ({ code, severity: "error", environmental: false });
const warning = (code: string): Entry => ({ code, severity: "warning", environmental: false });
const blocker = (code: string): Entry => ({ code, severity: "error", environmental: true });

/** Codes are stable: never renumber or reuse one. docs/diagnostics.md explains each. */
export const CATALOGUE = {
  unexpectedCharacter: error("MDA101"),
  invalidLiteral: error("MDA102"),
  syntax: error("MDA103"),
  foreignSpelling: error("MDA104"),

  unknownName: error("MDA201"),
  wrongType: error("MDA202"),
  duplicateName: error("MDA203"),
  cycle: error("MDA204"),
  wrongArguments: error("MDA205"),
  wrongProperty: error("MDA206"),
  invalidValue: error("MDA207"),
  invalidBins: error("MDA208"),
  unreadableImport: error("MDA209"),
  idCollision: error("MDA210"),
  notSupported: error("MDA211"),
  nothingToCompute: error("MDA212"),
  unusedParam: warning("MDA213"),
  tooLarge: error("MDA214"),

  usage: blocker("MDA301"),
  unreadableFile: blocker("MDA302"),
  invalidConfig: blocker("MDA303"),
  invalidParam: blocker("MDA304"),
  unwritableOutput: blocker("MDA305"),
  flagOverruled: warning("MDA306"),

  missingTable: blocker("MDA401"),
  missingColumn: blocker("MDA402"),
  wrongColumnType: blocker("MDA403"),
  unknownChannel: error("MDA404"),
  ambiguousChannel: warning("MDA405"),
  unitMismatch: warning("MDA406"),
  noContainers: error("MDA407"),
  invalidContainerId: error("MDA408"),
  emptySpan: warning("MDA409"),
  timeUnitContradiction: error("MDA410"),
  overlappingSamples: warning("MDA411"),
  backwardSamples: warning("MDA412"),
  inconvertibleUnit: error("MDA413"),
  noLastModified: warning("MDA414"),
  checkFailed: error("MDA415"),
  checkWarned: warning("MDA416"),
  testFailed: error("MDA417"),
  tooManyCells: error("MDA418"),
  emptyChannel: warning("MDA419"),
  samplesOutsideSpan: warning("MDA420"),
  nearlyMatchingChannel: warning("MDA421"),

  engineUnavailable: blocker("MDA501"),
  statementFailed: blocker("MDA502"),
  leaseHeld: blocker("MDA503"),
  foreignTables: blocker("MDA504"),
  incompatibleGold: blocker("MDA505"),
  runStopped: blocker("MDA506"),
  runIncomplete: blocker("MDA507"),
} as const satisfies Record<string, Entry>;

export type DiagnosticKind = keyof typeof CATALOGUE;

export function kindOfCode(code: string): DiagnosticKind | undefined {
  return (Object.keys(CATALOGUE) as DiagnosticKind[]).find((kind) => CATALOGUE[kind].code === code);
}
