#!/usr/bin/env node
// kubectl runs a program of this name for `kubectl driftmap`.
import './driftmap.js';
