# "Bought together" from a shop's export: the UCI Online Retail data set (Daqing Chen), as CSV.
# Ask /v1/items/22423/similar for what goes with a product, or POST a basket to /v1/recommendations.
apiVersion: kindred.dev/v1alpha1
kind: RecommenderModel
metadata:
  name: bought-together
spec:
  dataset:
    uri: s3://data/online-retail/online-retail.csv.gz
    # An invoice stands for a user, so items are alike if they share baskets, and guests count too.
    # Quantity is a count: an item is in a basket or not, and cancellations (negative) drop out.
    columns: {user: InvoiceNo, item: StockCode}
    # Postage, fees and adjustments are no products.
    exclude: [POST, DOT, C2, M, m, D, S, B, CRUK, AMAZONFEE, BANK CHARGES]
    limits: {maxItemsPerUser: 100} # wholesale orders say little about what goes together
  catalog:
    uri: s3://data/online-retail/online-retail.csv.gz # an item's commonest description is its title
    columns: {item: StockCode, title: Description, attributes: [none]}
  s3:
    endpoint: http://minio.storage:9000
    secretRef: {name: s3}
  ranking: sum # so that minOverlap holds for a basket's list too; a blend has other tables beside this one
  parameters:
    minOverlap: 25 # invoices a pair needs; at 20 or fewer, the repeat orders of one customer show through
  k: 20
