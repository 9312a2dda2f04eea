import { blocker, error, warning } from "./entry.js";

/** 7xx: reading logs and other delimited files. */
export const INGEST_CODES = {
  notText: error("MDA701"),
  malformedRow: error("MDA702"),
  notALog: error("MDA703"),
  ambiguousTime: error("MDA704"),
  ambiguousNumber: error("MDA705"),
  clockStepsBack: error("MDA706"),
  nameDoesNotMatch: error("MDA707"),
  notOurFolder: blocker("MDA708"),
  staleCopy: blocker("MDA709"),
  unreadableParquetLog: error("MDA710"),

  longSilence: warning("MDA711"),
  reorderedReadings: warning("MDA712"),
  textInLog: warning("MDA713"),
  skippedRows: warning("MDA714"),
  assumedTime: warning("MDA715"),
  confusableChannels: warning("MDA716"),
  doubtfulRecording: warning("MDA717"),
  assumedEncoding: warning("MDA718"),
  roundedInteger: warning("MDA719"),

  cannotJoin: error("MDA720"),

  damagedMdf: error("MDA730"),
  unsupportedMdf: error("MDA731"),
  incompleteMdf: warning("MDA735"),
  channelsLeftOut: warning("MDA736"),
  roundedIntegers: warning("MDA737"),
  tooManyLabels: warning("MDA738"),
  doubtfulConversion: warning("MDA739"),

  framesWithoutDbc: error("MDA740"),
  unreadableDbc: error("MDA741"),
  brokenTrace: error("MDA742"),
  skippedDbcLines: warning("MDA745"),
  rivalMessages: warning("MDA746"),
  undecodedSignals: warning("MDA747"),
  roundedSignal: warning("MDA748"),
  specialValues: warning("MDA749"),
};
