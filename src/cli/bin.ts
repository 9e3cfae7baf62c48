// The entry point. It loads only what the command needs.
void import('./program.ts').then(({ runProgram }) => runProgram(process.argv))
