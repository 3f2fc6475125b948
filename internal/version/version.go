// Package version has the number of this release, which the programs, the images, the chart and the archives all bear.
package version

// Number is a semantic version, with no leading v.
const Number = "0.1.0"
