# Writes a table of an installed R package as a CSV file: Rscript export_table.R PACKAGE TABLE FILE
args <- commandArgs(trailingOnly = TRUE)

# A table stored in a file with others is listed as "table (file)".
items <- data(package = args[1])$results[, "Item"]
item <- items[sub(" .*", "", items) == args[2]][1]
if (is.na(item)) stop("There is no table ", args[2], " in ", args[1])
found <- new.env()
data(list = sub(".*\\((.*)\\)", "\\1", item), package = args[1], envir = found)
write.csv(structure(found[[args[2]]], class = "data.frame"), args[3], row.names = FALSE, na = "")
