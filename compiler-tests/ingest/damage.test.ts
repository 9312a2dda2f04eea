import { testDamagedCsv } from "./damaged-csv.js";

testDamagedCsv(25);
