#!/usr/bin/env node
// kubectl runs a program of this name to complete `kubectl driftmap`.
process.argv.splice(2, 0, '__complete');
await import('./driftmap.js');
