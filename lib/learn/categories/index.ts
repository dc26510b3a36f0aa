import type { Walkthrough } from '@/lib/learn/model';
import { CONFIGURATION } from './configuration';
import { INFRASTRUCTURE } from './infrastructure';
import { walkthroughOf } from './lesson';
import { NETWORKING } from './networking';
import { OBSERVABILITY } from './observability';
import { SECURITY } from './security';
import { STORAGE } from './storage';
import { WORKLOAD_COURSE } from './workloads';

const COURSES = [WORKLOAD_COURSE, NETWORKING, STORAGE, CONFIGURATION, SECURITY, INFRASTRUCTURE, OBSERVABILITY];

export const CATEGORY_WALKTHROUGHS: readonly Walkthrough[] = COURSES.map(walkthroughOf);
