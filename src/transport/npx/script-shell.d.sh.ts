/** Where the build put the script, relative to the code that imports it. */
declare const path: string
export default path
