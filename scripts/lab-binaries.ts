import { findBinaries } from '@/lab/binaries/binaries';
import { findPostgres } from '@/lab/postgres/programs';
import { errorMessage } from '@/lib/k8s/text';

await findBinaries()
  .then(findPostgres)
  .catch((error: unknown) => {
    console.error(errorMessage(error));
    process.exitCode = 1;
  });
